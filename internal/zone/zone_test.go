package zone

import (
	"testing"
	"time"

	_ "github.com/klogparse/klogparse/internal/fixture"
)

func TestBetweenAndPlace(t *testing.T) {
	wall := time.Date(2024, 5, 29, 12, 0, 0, 0, time.UTC)
	for ahead, want := range map[time.Duration]string{
		-time.Second:                 "12:00Z",
		5*time.Hour + 45*time.Minute: "12:00+05:45",
		-8*time.Hour - time.Second:   "12:00-08:00",
		7 * time.Minute:              "none",
		15 * time.Hour:               "none",
	} {
		got := "none"
		if loc := Between(wall, wall.Add(-ahead)); loc != nil {
			got = Place(wall, loc).Format("15:04Z07:00")
		}
		if got != want {
			t.Errorf("a clock %v ahead: got %s, want %s", ahead, got, want)
		}
	}
}
