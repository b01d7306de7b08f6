package klog

// takeUsualLine is the fast path of a Parser. It takes the first n bytes of block, which have no colour, if they are a
// line with the last prefix and then a header or the marker of the open trace. It appends the record that this
// completes to dst, and reports whether it took the line.
func takeUsualLine(p *Parser, dst []Record, block string, n int) ([]Record, bool) {
	last, whole := &p.router.lastPrefix, trimCR(block[:n])
	if n > p.assembler.maxRecord || n > p.maxLine {
		return dst, false
	}
	if !prefixSuffices(p) || !last.starts(whole) {
		return dst, false
	}
	t, start := &last.stream.track, len(last.text)
	text, h := whole[start:], &p.line.header
	switch {
	case h.Parse(text) && last.leadsToRecord(h, text):
		dst = p.assembler.replaceRecord(dst, t, h, text, block[start:], p.pos, last.stampIn(whole))
	case !p.assembler.continueTrace(t, text):
		return dst, false
	}
	p.router.repeatPrefix(whole)
	p.skip(int64(n)+1, 1)
	return dst, true
}
