package goal

// A window holds the start of some text. No usual line fills it, so a place in it needs no check of bounds.
type window [256 + 8]byte

// skim reads a block that fits the pattern, or else statements as programs write them: labelled, with single spaces,
// and with no cpu or nic. It stops at any other line, and at any fault, which it leaves to the slower readLine.
func (r *reader) skim(text []byte, number int) (length, lines int) {
	if r.rank == nil || r.inComment || r.isLike {
		return 0, 0
	}
	isWhole := number == r.rank.Line+1 && len(r.ops) == 0
	if isWhole {
		length = r.readLike(text)
		if length > 0 {
			r.isLike = true
			return length, r.pattern.lines
		}
		r.peers = r.peers[:0]
	}
	for r.holes = r.holes[:0]; len(text)-length >= len(window{}); lines++ {
		taken := r.readUsual((*window)(text[length:]), int32(length), int32(number+lines-r.rank.Line))
		if taken == 0 {
			break
		}
		length += int(taken)
	}
	if p := &r.pattern; isWhole && length < len(text) && text[length] == '}' {
		p.text, p.holes, p.lines, p.shape = append(p.text[:0], text[:length+1]...), append(p.holes[:0], r.holes...), lines, nil
	}
	return length, lines
}

// readUsual returns the length of the line that it has read, or 0. The window lies at an offset in the skimmed text.
func (r *reader) readUsual(w *window, offset, line int32) uint8 {
	label, i := w.label(0)
	if label == 0 {
		return 0
	} else if w[i] == ' ' {
		return r.readUsualEdge(w, label, i, line)
	}
	op, peer, tag, start := Op{Line: line}, int64(0), int64(0), uint8(0)
	switch {
	case w.has(i, ": send "):
		op.Amount, i = w.number(i + 7)
		if !w.has(i, "b to ") {
			return 0
		}
		start = i + 5
	case w.has(i, ": recv "):
		op.Amount, i = w.number(i + 7)
		if !w.has(i, "b from ") {
			return 0
		}
		op.Kind = Receive
		start = i + 7
	case w.has(i, ": calc "):
		op.Kind = Calc
		op.Amount, i = w.number(i + 7)
	default:
		return 0
	}
	if op.Kind != Calc {
		peer, i = w.number(start)
		r.holes = append(r.holes, hole{offset + int32(start), offset + int32(i), int32(len(r.ops))})
		if w.has(i, " tag ") {
			tag, i = w.number(i + 5)
		}
	}
	if op.Amount|peer|tag < 0 || peer >= int64(len(r.Ranks)) || w[i] != '\n' || !r.labels.insert(slot{label, int32(len(r.ops))}) {
		return 0
	}
	op.Tag = int32(tag)
	r.ops, r.peers = append(r.ops, op), append(r.peers, int32(peer))
	return i + 1
}

func (r *reader) readUsualEdge(w *window, label uint64, i uint8, line int32) uint8 {
	var fromStart Edge
	if w[i+1] == 'i' {
		fromStart, i = 1, i+1
	}
	if !w.has(i+1, "requires") || w[i+9] != ' ' || len(r.labels.used) == 0 {
		return 0
	}
	awaited, i := w.label(i + 10)
	to, from := r.labels.short[r.labels.place(label)], r.labels.short[r.labels.place(awaited)]
	if w[i] != '\n' || to.key == 0 || from.key == 0 {
		return 0
	}
	r.edges = append(r.edges, edge{Edge(to.op)<<1 | fromStart, from.op, line})
	r.WatchesStarts = r.WatchesStarts || fromStart == 1
	return i + 1
}

func (w *window) has(i uint8, word string) bool {
	return string(w[i:int(i)+len(word)]) == word
}

// label returns a packed label that ends in a digit, as no keyword does; or else 0.
func (w *window) label(i uint8) (key uint64, end uint8) {
	for end = i; end < i+8 && (w[end]-'0' < 10 || w[end]-'a' < 26); end++ {
		key = key<<8 | uint64(w[end])
	}
	if uint8(key)-'0' >= 10 {
		return 0, end
	}
	return key, end
}

// number reads up to nine digits, and returns -1 for none.
func (w *window) number(i uint8) (value int64, end uint8) {
	for end = i; end < i+9 && w[end]-'0' < 10; end++ {
		value = value*10 + int64(w[end]-'0')
	}
	if end == i {
		return -1, end
	}
	return value, end
}
