package header_test

import (
	"strconv"
	"testing"

	_ "github.com/klogparse/klogparse/internal/fixture" // for the flag -update
	"github.com/klogparse/klogparse/internal/header"
)

// The six digits are read all at once, where a carry from one byte could hide a fault in the next.
func TestEveryByteInEveryPlaceOfTheMicroseconds(t *testing.T) {
	for _, digits := range []string{"000000", "999999", "352610"} {
		for place := range digits {
			for c := range 256 {
				changed := digits[:place] + string([]byte{byte(c)}) + digits[place+1:]
				want, err := strconv.ParseUint(changed, 10, 32)
				var h header.Header
				ok := h.Parse("I0529 02:01:52." + changed + "       1 a.go:9] text")
				if ok != (err == nil) || ok && h.Micro != int(want) {
					t.Errorf("%q is read as %d, %t", changed, h.Micro, ok)
				}
			}
		}
	}
}
