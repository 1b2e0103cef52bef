package tracer

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/cutthrough-sim/cutthrough/internal/formats/mpitrace"
)

// A merger joins the files that pmpi/log.c writes. Each rank has numbered its sites and communicators for itself.
type merger struct {
	folder string
	header *mpitrace.Header
	ranks  []numbering
	// absent counts the ranks that left nothing, and unfinished those that stopped short.
	absent, unfinished int

	programs   []string
	symboliser symboliser
	sites      map[mpitrace.Site]int
	// comms lists the communicators that have the same members, in the order of their creation.
	comms map[string][]int
}

// A numbering maps a rank's own numbers for sites and communicators to the trace's.
type numbering struct{ sites, comms []int }

// newMerger reads the ranks' notes. It returns nil if there are none.
func newMerger(folder string) (*merger, error) {
	m := &merger{folder: folder, symboliser: symboliser{}, sites: map[mpitrace.Site]int{}, comms: map[string][]int{}}
	entries, err := os.ReadDir(folder)
	for i := 0; i < len(entries) && m.header == nil; i++ {
		if name := entries[i].Name(); strings.HasSuffix(name, ".notes") {
			var ranks int
			text, _ := os.ReadFile(filepath.Join(folder, name))
			fmt.Sscanf(string(text), "ranks %d\n", &ranks)
			if ranks > 0 {
				m.header, m.ranks = mpitrace.NewHeader(ranks), make([]numbering, ranks)
			}
		}
	}
	if m.header == nil {
		return nil, err
	}
	for rank := range m.ranks {
		if err := m.readNotes(rank); err != nil {
			return nil, err
		}
	}
	if m.absent > 0 {
		m.header.Incomplete = fmt.Sprintf("%d of %d ranks left nothing", m.absent, len(m.ranks))
	} else if m.unfinished > 0 {
		m.header.Incomplete = fmt.Sprintf("%d of %d ranks did not reach MPI_Finalize", m.unfinished, len(m.ranks))
	}
	return m, nil
}

func (m *merger) path(rank int, suffix string) string {
	return filepath.Join(m.folder, strconv.Itoa(rank)+"."+suffix)
}

func (m *merger) readNotes(rank int) error {
	text, err := os.ReadFile(m.path(rank, "notes"))
	if errors.Is(err, fs.ErrNotExist) {
		m.absent++
		return nil
	}
	h, own, made := m.header, &m.ranks[rank], map[string]int{}
	own.comms = []int{0}
	var end string
	for line := range strings.Lines(string(text)) {
		line, isWhole := strings.CutSuffix(line, "\n")
		switch key, value, _ := strings.Cut(line, " "); {
		case !isWhole:
		case key == "library":
			h.Library = strings.Join(strings.Fields(value), " ")
		case key == "program":
			m.addProgram(value)
		case key == "lacks-blocked":
			h.LacksBlocked = true
		case key == "spins":
			if site, err := strconv.Atoi(value); err == nil && uint(site) < uint(len(own.sites)) {
				h.Sites[own.sites[site]].Spins = true
			}
		case key == "threaded":
			h.Threaded = append(h.Threaded, int32(rank))
		case key == "wildcards":
			h.Wildcards = true
		case key == "site":
			own.sites = append(own.sites, m.site(value))
		case key == "comm":
			own.comms = append(own.comms, m.comm(value, made[value]))
			made[value]++
		case key == "end":
			end = value
		case key == "again":
			end = ""
		}
	}
	m.addEnd(end)
	return err
}

// addProgram notes a rank's executable. A job may have several.
func (m *merger) addProgram(name string) {
	name = strings.TrimSuffix(name, " (deleted)")
	if !slices.Contains(m.programs, name) {
		m.programs = append(m.programs, name)
		m.header.Program = strings.Join(m.programs, ", ")
	}
}

// addEnd takes the totals with which a rank ended, or "" if it stopped short.
func (m *merger) addEnd(totals string) {
	if totals == "" {
		m.unfinished++
		return
	}
	var others, polling, awaited, queued time.Duration
	fmt.Sscan(totals, &others, &polling, &awaited, &queued)
	m.header.OtherThreads += others.Seconds()
	m.header.Polling += polling.Seconds()
	m.header.Awaited += awaited.Seconds()
	m.header.OthersQueued += queued.Seconds()
}

// site returns the trace's number for a call site. The note has the MPI function, its return address, and that address's file.
func (m *merger) site(note string) int {
	call, rest, _ := strings.Cut(note, " ")
	digits, path, _ := strings.Cut(rest, " ")
	address, _ := strconv.ParseUint(digits, 10, 64)
	site := mpitrace.Site{Call: call, Place: m.symboliser.find(path, address)}
	number, known := m.sites[site]
	if !known {
		number = len(m.header.Sites)
		m.sites[site] = number
		m.header.Sites = append(m.header.Sites, site)
	}
	return number
}

// comm returns the trace's number for a communicator, given how many with the same members the rank has made earlier.
func (m *merger) comm(members string, earlier int) int {
	if h := m.header; earlier == len(m.comms[members]) {
		var ranks []int32
		for word := range strings.FieldsSeq(members) {
			rank, _ := strconv.Atoi(word)
			ranks = append(ranks, int32(rank))
		}
		m.comms[members] = append(m.comms[members], len(h.Comms))
		h.Comms = append(h.Comms, ranks)
	}
	return m.comms[members][earlier]
}

func (m *merger) write(ctx context.Context, to io.Writer, tally *mpitrace.Tally) error {
	w, err := mpitrace.NewWriter(to, m.header)
	for rank := 0; rank < len(m.ranks) && err == nil; rank++ {
		own := m.ranks[rank]
		err = eachEvent(m.path(rank, "events"), func(e *mpitrace.Event) error {
			if uint(e.Site) >= uint(len(own.sites)) || uint(e.Comm) >= uint(len(own.comms)) {
				return errGarbled
			}
			e.Site, e.Comm = own.sites[e.Site], own.comms[e.Comm]
			tally.Add(e)
			if tally.Events%(1<<10) == 0 && ctx.Err() != nil {
				return ctx.Err()
			}
			return w.Append(rank, e)
		})
		// A node that dies may lose the end of one file and not of the other.
		if m.header.Incomplete != "" && (err == errGarbled || errors.Is(err, fs.ErrNotExist)) {
			err = nil
		}
	}
	if err != nil {
		return err
	}
	return w.Close()
}

var errGarbled = errors.New("a rank's events are garbled")

// eachEvent reads a rank's file to its end, or to the zeros that follow the last event.
func eachEvent(path string, visit func(*mpitrace.Event) error) error {
	const piece = 1 << 20
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return err
	}
	// A rank that has yet to stop may still be adding to its file.
	events := io.LimitReader(file, info.Size())
	var buffer, data []byte
	for e := new(mpitrace.Event); len(data) == 0 || data[0] != 0; {
		if rest, err := e.Decode(data); err == nil {
			data = rest
			if err := visit(e); err != nil {
				return err
			}
			continue
		}
		kept := len(data)
		buffer = slices.Grow(append(buffer[:0], data...), piece)
		size, err := events.Read(buffer[kept:cap(buffer)])
		data = buffer[:kept+size]
		switch {
		case err == io.EOF && kept == 0:
			return nil
		case err == io.EOF:
			return errGarbled
		case err != nil:
			return err
		}
	}
	return nil
}
