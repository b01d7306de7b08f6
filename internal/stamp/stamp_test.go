package stamp

import "testing"

func TestTheHalfOfTheDayIsPartOfAClock(t *testing.T) {
	for line, rest := range map[string]string{
		"12:17:46 AM text":                   "text",
		"1:17:46 PM":                         "",
		"12:17:46 AMI0411 05:17:46.485121 ":  "I0411 05:17:46.485121 ",
		"12:17:46 PMTrace[7]: [1s] [1s] END": "Trace[7]: [1s] [1s] END",
		"12:17:46 AMpanic: oops":             "panic: oops",
		"12:17:46 AMQP connection lost":      "AMQP connection lost",
		"17 PM is no time, and 17 no clock":  "PM is no time, and 17 no clock",
	} {
		if _, n := Scan(line); line[n:] != rest {
			t.Errorf("Scan(%q) leaves %q, want %q", line, line[n:], rest)
		}
	}
}
