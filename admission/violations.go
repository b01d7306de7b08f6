package admission

import "strings"

// readWebhookViolations splits the message of a policy engine.
func (f *finding) readWebhookViolations() {
	switch {
	case strings.HasPrefix(f.Message, "[denied by "), strings.HasPrefix(f.Message, "[") && strings.Contains(f.Webhook, "gatekeeper"):
		f.Violations = gatekeeperViolations(f.Message)
	case strings.HasPrefix(f.Message, "Policy ") && strings.Contains(f.Webhook, "kyverno"):
		f.Violations = kyvernoCELViolations(f.Message)
	default:
		title, body, _ := strings.Cut(f.Message, "\n")
		if !strings.Contains(title, "was blocked due to the following policies") &&
			(!strings.HasPrefix(title, "policy ") || !strings.Contains(title, " for resource ")) { // Kyverno 1.8 and 1.9
			return
		}
		_, subject := eatWord(title)
		subject, _ = eatWord(subject)
		if parts := strings.SplitN(subject, "/", 3); len(parts) == 3 {
			f.Object = Object{Kind: parts[0], Namespace: parts[1], Name: parts[2]}
		}
		f.Violations = kyvernoViolations(body)
	}
}

// gatekeeperViolations reads lines of "[CONSTRAINT] MESSAGE". Before v3.4 they were "[denied by CONSTRAINT] MESSAGE".
func gatekeeperViolations(text string) []Violation {
	var found []Violation
	start, at := 0, 0 // of the latest message, and of the line
	for line := range strings.Lines(text) {
		name, _, ok := strings.Cut(line, "] ")
		constraint := strings.TrimPrefix(strings.TrimPrefix(name, "["), "denied by ")
		if ok && strings.HasPrefix(name, "[") && constraint != "" && !strings.ContainsAny(constraint, ` "[`) {
			found, start = append(found, Violation{Policy: constraint}), at+len(name)+len("] ")
		}
		if at += len(line); len(found) > 0 {
			found[len(found)-1].Message = text[start:at]
		}
	}
	for i := range found {
		found[i].Message = strings.TrimSpace(found[i].Message)
	}
	return found
}

// kyvernoCELViolations reads "Policy P failed: MESSAGE; Policy Q error: MESSAGE".
func kyvernoCELViolations(text string) []Violation {
	var found []Violation
	for part := range strings.SplitSeq(strings.TrimPrefix(text, "Policy "), "; Policy ") {
		policy, rest := eatWord(part)
		if verdict, message := eatWord(rest); verdict == "failed:" || verdict == "error:" {
			found = append(found, Violation{Policy: policy, Message: strings.TrimSpace(message)})
		}
	}
	return found
}

// kyvernoViolations reads YAML that maps each policy to its rules, and each rule to a message folded over lines.
func kyvernoViolations(text string) []Violation {
	var (
		found  []Violation
		lines  []string // of the latest message
		policy string
	)
	finish := func() {
		if len(lines) > 0 {
			found[len(found)-1].Message, lines = yamlScalar(lines), nil
		}
	}
	margin := -1
	for line := range strings.Lines(text) {
		content := strings.TrimSpace(line)
		if content == "" {
			continue
		}
		indent := len(line) - len(strings.TrimLeft(line, " \t"))
		if margin < 0 {
			margin = indent
		}
		key, value, isPair := strings.Cut(content+" ", ": ")
		switch {
		case indent <= margin:
			if finish(); !isPair || strings.TrimSpace(value) != "" {
				return found
			}
			policy = key
		case indent <= margin+2 && isPair:
			finish()
			found, lines = append(found, Violation{Policy: policy, Rule: strings.Trim(key, `"'`)}), []string{strings.TrimSpace(value)}
		case len(lines) > 0:
			lines = append(lines, content)
		}
	}
	finish()
	return found
}

// podSecurityViolations reads ` "LEVEL:VERSION": CHECK (DETAIL), CHECK (DETAIL)`. Details hold commas and quotes.
func podSecurityViolations(text string) []Violation {
	level, text, ok := eatName(text)
	if !ok {
		return nil
	}
	text = strings.TrimPrefix(text, ":")
	var found []Violation
	add := func(check string) {
		rule, detail, _ := strings.Cut(strings.TrimSpace(check), " (")
		if rule != "" {
			found = append(found, Violation{Policy: level, Rule: rule, Message: strings.TrimSuffix(detail, ")")})
		}
	}
	start, depth, quoted := 0, 0, false
	for i := range len(text) {
		switch c := text[i]; {
		case c == '"':
			quoted = !quoted
		case quoted:
		case c == '(':
			depth++
		case c == ')':
			depth--
		case c == ',' && depth == 0:
			add(text[start:i])
			start = i + 1
		}
	}
	add(text[start:])
	return found
}
