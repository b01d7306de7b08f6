package admission

import (
	"github.com/klogparse/klogparse/internal/phrase"
	"github.com/klogparse/klogparse/internal/telltale"
)

// Nearly every record has nothing to do with admission. The prefilter clears such a record in one pass.

// telltalePhrases has a part of every template, each of at least 7 bytes. The keywords would not do, because names such
// as webhook-7 are common.
var telltalePhrases = []string{
	"webhook ", "webhook,", "webhook\n", "webhook\r", `webhook\n`, "rbidden:", "nPolicy ", "policy '", `policy "`, `policy \`,
	"policy ‘", "policy “", "violate P", "w PodSec", "a evaluati", "h conditions,",
	"quota to match", "scopes of quota", "No API token", "r occurred:",
}

var telltales = func() *phrase.Index {
	index := new(phrase.Index)
	for _, p := range telltalePhrases {
		index.Add(p, 0)
	}
	return index
}()

func init() {
	telltale.Register(telltale.Admission, telltalePhrases...)
	telltale.Register(telltale.Admission, releaseStart)
}

// releaseStart starts the message in which a program states its release.
const releaseStart = "Version: v1."

// mayHoldTemplate reports whether text has one of telltalePhrases.
func mayHoldTemplate(text string) bool { return telltales.HasAny(text) }
