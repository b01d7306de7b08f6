package wrapper

import (
	"cmp"
	"strings"

	"github.com/klogparse/klogparse/internal/ascii"
	"github.com/klogparse/klogparse/internal/header"
	"github.com/klogparse/klogparse/internal/kv"
	"github.com/klogparse/klogparse/internal/logger"
	"github.com/klogparse/klogparse/internal/quote"
	"github.com/klogparse/klogparse/internal/stamp"
	"github.com/klogparse/klogparse/internal/tracetext"
)

// logrus reads a line in which a supervisor, such as k0s, passes on the output of a child:
//
//	time="2024-05-29 02:01:52" level=info msg="I0529 02:01:52.352610 ..." component=kube-apiserver stream=stderr
//
// Older releases of k0s print no stream, and their own messages look the same.
func logrus(line string) (Payload, bool) {
	var message, when, component, channel string
	scanner := kv.NewScanner(" "+line, kv.Damage{Cut: true})
	for pair := (kv.Pair{}); scanner.Next(&pair); {
		switch pair.Key {
		case "msg":
			message = pair.Raw
		case "time":
			when = pair.Raw
		case "component":
			component = quote.Unquote(pair.Raw)
		case "stream":
			channel = pair.Raw
		}
	}
	if len(component)+len(channel) > maxName {
		return Payload{}, false
	}
	text := quote.Unquote(message)
	fromChild := channel == "stderr" || channel == "stdout" || isKlogLine(text)
	// logrus leaves out the msg of a blank line. With no time either, the line is some other logger's.
	if !fromChild && message == "" && !strings.HasPrefix(line, "time=") {
		return Payload{}, false
	}
	return Payload{
		Text: text, Channel: "logrus " + component + " " + channel, Name: component,
		Stamp: stamp.DateTime(quote.Unquote(when)), Doubtful: !fromChild,
	}, true
}

// terminalStart begins each line that k0s passes on, whatever the child's own level is.
const terminalStart = "INFO["

// logrusTerminal is like logrus for a supervisor that writes to a terminal. It pads a short line with spaces.
//
//	INFO[2024-05-29 02:01:52] I0529 02:01:52.352610       1 a.go:9] text  component=kube-apiserver stream=stderr
func logrusTerminal(line string) (Payload, bool) {
	const componentKey = "  component="
	when, rest, _ := strings.Cut(strings.TrimPrefix(line, terminalStart), "] ")
	pairs := strings.LastIndex(rest, componentKey)
	if pairs < 0 {
		return Payload{}, false
	}
	component, channel, _ := strings.Cut(ascii.TrimTrailingSpaces(rest[pairs+len(componentKey):]), " stream=")
	fromChild := channel == "stderr" || channel == "stdout"
	if !fromChild || len(component) > maxName {
		return Payload{}, false
	}
	return Payload{
		Text: ascii.TrimTrailingSpaces(rest[:pairs]), Channel: "logrus " + component + " " + channel, Name: component,
		Stamp: stamp.DateTime(when),
	}, true
}

// relayed returns the reader of a JSON entry whose message, under the key, is a line of klog that the logger passes on:
//
//	{"level":"info","time":"2024-05-29T02:01:52Z","msg":"I0529 02:01:52.352610       1 a.go:9] text"}
func relayed(key string) func(kv.Object) (Payload, bool) {
	return func(obj kv.Object) (Payload, bool) {
		// The quotes need not come off to see how a message starts.
		raw := obj.Raw(key)
		fromKlog := kv.IsString(raw) && isKlogLine(raw[1:])
		hasLevel := obj.Raw("level") != "" || obj.Raw("severity") != ""
		if !fromKlog && (hasLevel || !kv.IsString(raw)) {
			return Payload{}, false // the logger's own entry
		}
		when := cmp.Or(obj.Value("time"), obj.Value("ts"), obj.Value("timestamp"), obj.Value("@timestamp"))
		return Payload{Text: quote.Unquote(raw), Channel: "relayed", Stamp: stamp.DateTime(when), Doubtful: !fromKlog}, true
	}
}

// isKlogLine reports whether text starts as only a line of klog does.
func isKlogLine(text string) bool {
	_, markerLen := tracetext.Marker(text)
	return markerLen > 0 || new(header.Header).Parse(text) || strings.HasPrefix(text, logger.KubernetesStart)
}
