package klog

import (
	"strings"
	"time"

	"github.com/klogparse/klogparse/internal/quote"
	"github.com/klogparse/klogparse/internal/tracetext"
)

// A cutter cuts a line whose newlines became spaces into one piece for each header.
// Such a line is as long as its log, so it may arrive in parts.
type cutter struct {
	state cutState
	// The prefix of the first header, if the later ones have it too.
	prefixWords int
	lastWord    string
}

type cutState uint8

const (
	betweenLines cutState = iota
	cutting               // the next part starts with a piece
	skipping              // it starts inside a piece that was too long
	discarding            // it belongs to a line that was too long and is not collapsed
)

// overlap is how much of a part is seen again with the next, so that no header is missed between them.
const overlap = maxHeader + maxPrefix

// looksCollapsed reports whether the line may hold several records.
func (p *Parser) looksCollapsed(ln *line) bool {
	if ln.headAt == 0 || p.mode != Always && (ln.head.padding == intact || p.mode == Never) {
		return false
	}
	i := ln.headerIndex()
	if i > p.maxLine || i > 0 && p.encloses(ln.text[:i]) {
		return false
	}
	return p.mode == Always || ln.head.padding == squeezed ||
		hasSibling(&ln.head, ln.text[i+ln.head.size:min(len(ln.text), p.maxLine+overlap)])
}

// encloses reports whether the text before a header puts it inside a wrapper, or inside an intact record.
func (p *Parser) encloses(lead string) bool {
	if open := p.previous.open; open != nil && open.rec.Severity != 0 && open.rec.Flags&Collapsed == 0 && p.mode != Always {
		i := tracetext.Index(lead)
		if i >= 0 && open.sameTrace(lead[i:]) > 0 || open.blockIsOpen() || quote.Open(lead) {
			return true
		}
	}
	return lead[0] == '{' || lead[0] == '\t' || strings.HasSuffix(lead, `"`) || strings.Contains(lead, ` msg="`)
}

// hasSibling reports whether text holds an unquoted header of the same process as h, and of about the same time.
func hasSibling(h *header, text string) bool {
	var other header
	for quoted := false; ; {
		i := other.find(text)
		if i < 0 {
			return false
		}
		quoted = quoted != quote.Open(text[:i])
		if !quoted && (i == 0 || text[i-1] == ' ') && other.pid == h.pid && other.minute.since(h.minute).Abs() <= time.Hour {
			return true
		}
		text = text[i+other.size:]
	}
}

// addPart takes the start of a line whose end has not been read, and returns how much of it is dealt with.
func (p *Parser) addPart(text string) int {
	c, ln := &p.cutter, &p.line
	if c.state == betweenLines {
		if ln.setText(text); p.fromWebPage && len(text) <= p.maxLine+overlap || !p.looksCollapsed(ln) {
			if len(text) <= p.maxLine+overlap {
				return 0
			}
			p.addPiece(ln, true, 0)
			c.state = discarding
		}
	}
	return p.cut(text, false, 0)
}

// cut passes on the whole pieces of text, moves p.pos past them and returns their length.
// If text ends the line, that is all of it, and flags are those of the last piece.
func (p *Parser) cut(text string, ends bool, flags Flags) (used int) {
	c, ln, start := &p.cutter, &p.line, p.pos.Offset
	defer func() {
		if p.pos.Offset = start + int64(used); ends {
			*c = cutter{}
		}
	}()
	var head, next header
	if c.state == skipping {
		i := nextHeader(&next, text, 0, nil, 0)
		if i < 0 {
			return max(0, len(text)-overlap)
		}
		used, c.state = c.pieceStart(text, 0, i), cutting
	}
	at := head.find(text[used:]) + used
	if c.state == discarding || at < used {
		return len(text)
	}
	coloured, mixed := strings.IndexByte(text, escape) >= 0, strings.Contains(text, jsonStart)
	for {
		i, end := nextHeader(&next, text, at+head.size, &head, used+p.maxLine), len(text)
		if i < 0 && !ends && len(text)-used <= p.maxLine+overlap {
			return used
		}
		if c.state == betweenLines && i >= 0 && at > 0 && !c.learnPrefix(text[:at], text[:i]) {
			if strings.Trim(text[:at], decoration) != "" {
				ln.setText(strings.TrimRight(text[:at], " "))
				p.addPiece(ln, coloured, Collapsed)
			}
			used = at
		}
		c.state = cutting
		pieceFlags := Collapsed | flags
		if i >= 0 {
			end, pieceFlags = c.pieceStart(text, at+head.size, i), Collapsed
		}
		// The last space stands for the newline, but an empty message keeps that of its header.
		piece := text[used:max(at+head.size, spacesStart(text, end))]
		objects := ""
		if mixed && len(piece) <= p.maxLine { // up to Kubernetes 1.22 a JSON log starts as text
			piece, objects = cutObjects(piece, at-used+head.size)
		}
		ln.text, ln.rest, ln.whole, ln.headAt = piece, piece, piece, len(piece)-(at-used)
		ln.head = head
		p.pos.Offset = start + int64(used)
		p.addPiece(ln, coloured, pieceFlags)
		if objects != "" {
			p.pos.Offset += int64(len(piece) + 1)
			ln.setText(objects)
			p.addPiece(ln, coloured, pieceFlags)
		}
		if i < 0 {
			c.state = skipping
			return len(text) - min(overlap, len(text)-used)
		}
		used, at, head = end, i, next
	}
}

// cutObjects splits a piece before the first JSON record that follows its header, which ends at index from.
func cutObjects(piece string, from int) (record, objects string) {
	i := strings.Index(piece[from:], " "+jsonStart)
	if i < 0 {
		return piece, ""
	}
	return piece[:from+i], piece[from+i+1:]
}

// nextHeader reads the first header at or after index from that starts a record, and returns its index, or -1.
// Up to index limit, that of another process inside a quoted value of the current record does not.
func nextHeader(h *header, text string, from int, current *header, limit int) int {
	structured := current != nil && strings.HasPrefix(text[from:], `"`)
	for counted, quoted := from, false; ; {
		i := h.find(text[from:])
		if i < 0 {
			return -1
		}
		i += from
		from = i + h.size
		if i == 0 || text[i-1] != ' ' {
			continue
		}
		if !structured || h.pid == current.pid || i > limit {
			return i
		}
		if quoted, counted = quoted != quote.Open(text[counted:i]), i; !quoted {
			return i
		}
	}
}

// learnPrefix reports whether lead, the text before the first header, is repeated before the second.
// If it is not, it is a title or the end of an earlier record.
func (c *cutter) learnPrefix(lead, beforeSecond string) bool {
	if len(lead) > maxPrefix {
		return false
	}
	words := strings.Fields(lead)
	if len(words) == 0 || !sameShape(lastWord(lead), lastWord(beforeSecond)) {
		return false
	}
	c.prefixWords, c.lastWord = len(words), strings.Clone(lastWord(lead))
	return true
}

// pieceStart returns where the piece of the header at index i starts: at its prefix, which is not before index floor.
func (c *cutter) pieceStart(text string, floor, i int) int {
	if c.prefixWords == 0 {
		return i
	}
	floor = max(floor, i-maxPrefix)
	if !sameShape(c.lastWord, lastWord(text[floor:i])) {
		return i
	}
	for range c.prefixWords {
		i = floor + strings.LastIndexByte(strings.TrimRight(text[floor:i], " "), ' ') + 1
	}
	return i
}

func lastWord(s string) string {
	s = strings.TrimRight(s, " ")
	return s[strings.LastIndexByte(s, ' ')+1:]
}
