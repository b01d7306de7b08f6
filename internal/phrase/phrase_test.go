package phrase

import (
	"math/rand/v2"
	"strings"
	"testing"

	_ "github.com/klogparse/klogparse/internal/fixture" // for the flag -update
)

// With two letters, phrases overlap and share their groups all the time. Some are too short for either table.
func TestFindAgreesWithContains(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	letters := func(n int) string {
		b := make([]byte, n)
		for i := range b {
			b[i] = "ab"[random.IntN(2)]
		}
		return string(b)
	}
	var index Index
	phrases := make([]string, 256)
	for i := range phrases {
		phrases[i] = letters(minShort - 1 + random.IntN(9))
		index.Add(phrases[i], i)
	}
	for range 500 {
		text := letters(random.IntN(80))
		found := index.Find(text)
		if index.HasAny(text) == found.IsEmpty() {
			t.Fatalf("HasAny and Find disagree on %s", text)
		}
		for i, p := range phrases {
			if strings.Contains(text, p) && found.Pop() != i {
				t.Fatalf("%s was not the next to be found in %s", p, text)
			}
		}
		if extra := found.Pop(); extra >= 0 {
			t.Fatalf("%s was found in %s", phrases[extra], text)
		}
	}
}

func TestAPhraseIsFoundWhereverItStands(t *testing.T) {
	for length := 1; length <= 2*minLong; length++ {
		p := "abcdefghijklmnopqrstuvwxyz"[:length]
		var index Index
		index.Add(p, 0)
		for before := range 40 {
			for after := range 24 {
				lead, tail := strings.Repeat(".", before), strings.Repeat(".", after)
				if !index.HasAny(lead+p+tail) || index.HasAny(lead+p[:length-1]+tail) {
					t.Fatalf("wrong answer for %q with %d bytes before it and %d after", p, before, after)
				}
			}
		}
	}
}
