// Package ascii has the small scanning steps that the parsers share.
package ascii

import (
	"encoding/binary"
	"math/bits"
	"strings"
	"time"
)

// IsDigit reports whether c is a decimal digit.
func IsDigit(c byte) bool { return c-'0' <= 9 }

// IsLetter reports whether c is an ASCII letter.
func IsLetter(c byte) bool { return (c|0x20)-'a' < 26 }

// IsSpace reports whether c is a space, a TAB or a line end.
func IsSpace(c byte) bool { return c == ' ' || c == '\t' || c == '\n' || c == '\r' }

// IsOneOf reports whether set holds the byte c.
func IsOneOf(c byte, set string) bool { return strings.IndexByte(set, c) >= 0 }

// IsBlank reports whether a line has nothing but spaces, TABs and CRs.
func IsBlank(line string) bool { return strings.TrimLeft(line, " \t\r") == "" }

// TrimTrailingSpaces removes the spaces that s ends with. Unlike strings.TrimRight it is inlined.
func TrimTrailingSpaces(s string) string {
	for s != "" && s[len(s)-1] == ' ' {
		s = s[:len(s)-1]
	}
	return s
}

// CutByte is strings.Cut for a separator of one byte, at half the cost.
func CutByte(s string, sep byte) (before, after string, found bool) {
	i := strings.IndexByte(s, sep)
	if i < 0 {
		return s, "", false
	}
	return s[:i], s[i+1:], true
}

// TrimLeadingSpaces removes the spaces that s starts with. Unlike strings.TrimLeft it is inlined.
func TrimLeadingSpaces(s string) string {
	for s != "" && s[0] == ' ' {
		s = s[1:]
	}
	return s
}

// LastIndexByte is strings.LastIndexByte, but looks at eight bytes at a time.
func LastIndexByte(s string, c byte) int {
	const ones, low7 = 0x0101010101010101, 0x7f7f7f7f7f7f7f7f
	for ; len(s) >= 8; s = s[:len(s)-8] {
		differences := binary.LittleEndian.Uint64([]byte(s[len(s)-8:])) ^ ones*uint64(c)
		// The sum carries into the top bit of each byte that differs in its other bits.
		if equal := ^(differences&low7 + low7 | differences | low7); equal != 0 {
			return len(s) - 1 - bits.LeadingZeros64(equal)/8
		}
	}
	return strings.LastIndexByte(s, c)
}

// HasAnyPrefix reports whether s starts with one of the prefixes.
func HasAnyPrefix(s string, prefixes []string) bool {
	for _, prefix := range prefixes {
		if strings.HasPrefix(s, prefix) {
			return true
		}
	}
	return false
}

// Between returns what stands between the start and the end of s, and whether s has both.
func Between(s, start, end string) (string, bool) {
	s, starts := strings.CutPrefix(s, start)
	s, ends := strings.CutSuffix(s, end)
	return s, starts && ends
}

// Digits returns the number of digits that s starts with.
func Digits(s string) int {
	n := 0
	for n < len(s) && IsDigit(s[n]) {
		n++
	}
	return n
}

// TrailingDigits returns the number of digits that s ends with.
func TrailingDigits(s string) int {
	n := len(s)
	for n > 0 && IsDigit(s[n-1]) {
		n--
	}
	return len(s) - n
}

// Number returns the value of s, which the caller knows to be a few digits.
func Number(s string) int {
	n := 0
	for i := range len(s) {
		n = n*10 + int(s[i]-'0')
	}
	return n
}

// HasShape reports whether s starts with the pattern, in which 0 stands for any digit and ? for any byte.
func HasShape(s, pattern string) bool {
	if len(s) < len(pattern) {
		return false
	}
	for i := range len(pattern) {
		switch p := pattern[i]; {
		case p == s[i], p == '?':
		case p != '0' || !IsDigit(s[i]):
			return false
		}
	}
	return true
}

// Clock reads the hh:mm:ss that s starts with, as the time since midnight.
func Clock(s string) (time.Duration, bool) {
	if len(s) < len("00:00:00") || s[2] != ':' || s[5] != ':' {
		return 0, false
	}
	h, m, sec := TwoDigits(s), TwoDigits(s[3:]), TwoDigits(s[6:])
	if min(h, m, sec) < 0 {
		return 0, false
	}
	return time.Duration((h*60+m)*60+sec) * time.Second, h < 24 && m < 60 && sec <= 60
}

// TwoDigits returns the value of the first two bytes of s, or -1 unless both are digits.
func TwoDigits(s string) int {
	tens, units := s[0]-'0', s[1]-'0'
	if tens > 9 || units > 9 {
		return -1
	}
	return int(tens)*10 + int(units)
}

// Date returns midnight UTC of a day, and false if there is no such day or no log can be from it.
func Date(year, month, day int) (time.Time, bool) {
	t := time.Date(year, time.Month(month), day, 0, 0, 0, 0, time.UTC)
	plausibleYear := year >= 1970 && year < 9000
	inEveryMonth := day >= 1 && day <= 28
	exists := month >= 1 && month <= 12 && (inEveryMonth || t.Day() == day)
	return t, plausibleYear && exists
}
