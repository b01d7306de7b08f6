package lru

import (
	"slices"
	"testing"

	_ "github.com/klogparse/klogparse/internal/fixture"
)

func TestOrderOfUse(t *testing.T) {
	var m Map[string, int]
	m.Delete("a")
	if _, ok := m.Get("a"); ok || len(slices.Collect(m.Values())) > 0 {
		t.Fatal("the zero Map is not empty")
	}
	for i, key := range []string{"a", "b", "c", "d", "b"} {
		m.Put(key, i)
	}
	m.Get("a")
	m.Delete("d")
	if got, want := slices.Collect(m.Values()), []int{2, 4, 0}; !slices.Equal(got, want) || m.Len() != len(want) {
		t.Errorf("got %v of length %d, want %v", got, m.Len(), want)
	}
	if key, value := m.Oldest(); key != "c" || value != 2 {
		t.Errorf("the oldest is %s=%d, want c=2", key, value)
	}
}
