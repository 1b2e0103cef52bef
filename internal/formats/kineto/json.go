package kineto

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"io"
	"strconv"
	"strings"

	"github.com/cutthrough-sim/cutthrough/internal/core/diag"
	"github.com/cutthrough-sim/cutthrough/internal/core/fileio"
	"github.com/cutthrough-sim/cutthrough/internal/core/units"
	"github.com/cutthrough-sim/cutthrough/internal/formats/gputrace"
)

const exportAgain = "export the trace again with torch.profiler's export_chrome_trace"

// A stream decodes a file one event at a time, since traces of gigabytes are common.
type stream struct {
	*json.Decoder
	ctx  context.Context
	path string
	// file is refilled for each value, which bounds the memory that one may take.
	file io.LimitedReader
	// begun is the offset of the value that is being read.
	begun int64
}

func readProfile(ctx context.Context, t *gputrace.Trace, path string, at diag.Pos) (*profile, error) {
	file, err := fileio.Open(ctx, path)
	if err != nil {
		return nil, fileio.CannotRead(path, at, err)
	}
	defer file.Close()
	s := &stream{ctx: ctx, path: path, file: io.LimitedReader{R: file, N: gputrace.LargestRecord}}
	s.Decoder = json.NewDecoder(&s.file)
	p := &profile{trace: t, rank: &gputrace.Rank{File: path}, threads: map[word]*thread{}, waits: map[int64]waitRecord{}}
	if err := s.each('{', func() error { return s.readMember(p) }); err != nil {
		return nil, s.explain(err)
	}
	if _, err := s.Token(); err != io.EOF {
		return nil, s.place().Errorf("the file is damaged, or goes on after the trace's end").Hint("keep each rank's trace in a file of its own, or copy it again")
	}
	if d := p.distributed; d.Rank < 0 || d.WorldSize > gputrace.MostRanks || d.Rank >= max(d.WorldSize, 1) || d.WorldSize < 0 {
		return nil, p.rank.At().Errorf("distributedInfo gives rank %d in a world_size of %d", d.Rank, d.WorldSize).Hint("correct them: a program may have up to %d ranks", gputrace.MostRanks)
	}
	p.rank.Number = p.distributed.Rank
	return p, p.link()
}

// each reads an object or an array, whose members read must consume.
func (s *stream) each(opening json.Delim, read func() error) error {
	if token, err := s.Token(); err != nil {
		return err
	} else if token != opening {
		return errors.New("expected " + opening.String())
	}
	for s.More() && s.ctx.Err() == nil {
		s.file.N, s.begun = gputrace.LargestRecord, s.InputOffset()
		if err := read(); err != nil {
			return err
		}
	}
	if err := s.ctx.Err(); err != nil {
		return err
	}
	s.begun = s.InputOffset()
	_, err := s.Token()
	return err
}

func (s *stream) readMember(p *profile) error {
	key, err := s.Token()
	if err != nil {
		return err
	}
	switch key {
	case "schemaVersion":
		var version word
		if err = s.Decode(&version); err == nil && version != "1" {
			return s.place().Errorf("the trace has the unknown schemaVersion %s; this program reads version 1", version).Hint("use a later release of this program")
		}
		return err
	case "deviceProperties":
		return s.Decode(&p.devices)
	case "distributedInfo":
		return s.Decode(&p.distributed)
	case "traceEvents":
		return s.each('[', func() error {
			var e event
			if err := s.Decode(&e); err != nil {
				return err
			}
			return p.add(&e)
		})
	}
	return s.Decode(new(json.RawMessage))
}

// explain gives an error its place and its remedy.
func (s *stream) explain(err error) error {
	mismatch, isMismatch := errors.AsType[*json.UnmarshalTypeError](err)
	switch {
	case s.ctx.Err() != nil || errors.Is(err, diag.ErrInput):
		return err
	case s.file.N == 0:
		return s.place().Errorf("a value here passes the limit of %s", units.Bytes(gputrace.LargestRecord)).Hint(exportAgain)
	case err == io.EOF || err == io.ErrUnexpectedEOF:
		return s.place().Errorf("the file is truncated: it ends inside the trace").Hint("copy it again, or check that the profiler had finished writing it")
	case isMismatch:
		return s.place().Errorf("the field %q cannot be a JSON %s", mismatch.Field, mismatch.Value).Hint(exportAgain)
	}
	return s.place().Errorf("cannot read the JSON that begins here: %v", err).Hint(exportAgain)
}

// place returns that of the value that is being read. It reads the file again, which spares a sound one the counting.
func (s *stream) place() diag.Pos {
	at := diag.Pos{File: s.path, Line: 1, Column: 1}
	file, err := fileio.Open(s.ctx, s.path)
	if err != nil {
		return diag.Pos{File: s.path}
	}
	defer file.Close()
	for text, offset := bufio.NewReader(file), int64(0); ; offset++ {
		c, err := text.ReadByte()
		if err != nil || offset >= s.begun && !strings.ContainsRune(", \t\r\n", rune(c)) {
			return at
		}
		if at.Column++; c == '\n' {
			at.Line, at.Column = at.Line+1, 1
		}
	}
}

// A word is a value that some releases write as a string, and others as a number or a list.
type word string

func (w *word) UnmarshalJSON(text []byte) error {
	if *w = word(strings.Trim(strings.TrimSuffix(string(text), ".0"), `"`)); *w == "null" {
		*w = ""
	}
	return nil
}

// integer reports false for a word that is absent, or no integer.
func (w word) integer() (int64, bool) {
	number, err := strconv.ParseInt(string(w), 10, 64)
	return number, err == nil
}
