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

// A gathering joins the files that pmpi/log.c writes. Each rank has numbered its sites and communicators for itself.
type gathering struct {
	folder string
	header *mpitrace.Header
	ranks  []numbering
	// absent counts the ranks that left nothing, and unfinished those that stopped short.
	absent, unfinished int

	programs []string
	places   places
	sites    map[mpitrace.Site]int
	// comms lists the communicators that have the same members, in the order of their making.
	comms map[string][]int
}

// A numbering gives the trace's number for each of a rank's.
type numbering struct{ sites, comms []int }

// gather reads the ranks' notes. It returns nil if there are none.
func gather(folder string) (*gathering, error) {
	g := &gathering{folder: folder, places: places{}, sites: map[mpitrace.Site]int{}, comms: map[string][]int{}}
	entries, err := os.ReadDir(folder)
	for i := 0; i < len(entries) && g.header == nil; i++ {
		if name := entries[i].Name(); strings.HasSuffix(name, ".notes") {
			var ranks int
			text, _ := os.ReadFile(filepath.Join(folder, name))
			fmt.Sscanf(string(text), "ranks %d\n", &ranks)
			if ranks > 0 {
				g.header, g.ranks = mpitrace.NewHeader(ranks), make([]numbering, ranks)
			}
		}
	}
	if g.header == nil {
		return nil, err
	}
	for rank := range g.ranks {
		if err := g.readNotes(rank); err != nil {
			return nil, err
		}
	}
	if g.absent > 0 {
		g.header.Incomplete = fmt.Sprintf("%d of %d ranks left nothing", g.absent, len(g.ranks))
	} else if g.unfinished > 0 {
		g.header.Incomplete = fmt.Sprintf("%d of %d ranks did not reach MPI_Finalize", g.unfinished, len(g.ranks))
	}
	return g, nil
}

func (g *gathering) path(rank int, suffix string) string {
	return filepath.Join(g.folder, strconv.Itoa(rank)+"."+suffix)
}

func (g *gathering) readNotes(rank int) error {
	text, err := os.ReadFile(g.path(rank, "notes"))
	if errors.Is(err, fs.ErrNotExist) {
		g.absent++
		return nil
	}
	h, own, made := g.header, &g.ranks[rank], map[string]int{}
	own.comms = []int{0}
	var end string
	for line := range strings.Lines(string(text)) {
		line, isWhole := strings.CutSuffix(line, "\n")
		switch key, value, _ := strings.Cut(line, " "); {
		case !isWhole:
		case key == "library":
			h.Library = strings.Join(strings.Fields(value), " ")
		case key == "program":
			g.addProgram(value)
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
			own.sites = append(own.sites, g.site(value))
		case key == "comm":
			own.comms = append(own.comms, g.comm(value, made[value]))
			made[value]++
		case key == "end":
			end = value
		case key == "again":
			end = ""
		}
	}
	g.addEnd(end)
	return err
}

// addProgram notes a rank's executable. A job may have several.
func (g *gathering) addProgram(name string) {
	name = strings.TrimSuffix(name, " (deleted)")
	if !slices.Contains(g.programs, name) {
		g.programs = append(g.programs, name)
		g.header.Program = strings.Join(g.programs, ", ")
	}
}

// addEnd takes the totals with which a rank ended, or "" if it stopped short.
func (g *gathering) addEnd(totals string) {
	if totals == "" {
		g.unfinished++
		return
	}
	var others, polling, awaited, queued time.Duration
	fmt.Sscan(totals, &others, &polling, &awaited, &queued)
	g.header.OtherThreads += others.Seconds()
	g.header.Polling += polling.Seconds()
	g.header.Awaited += awaited.Seconds()
	g.header.OthersQueued += queued.Seconds()
}

// site takes a function, an address to which it returns, and the file that has that address.
func (g *gathering) site(note string) int {
	call, rest, _ := strings.Cut(note, " ")
	digits, path, _ := strings.Cut(rest, " ")
	address, _ := strconv.ParseUint(digits, 10, 64)
	site := mpitrace.Site{Call: call, Place: g.places.find(path, address)}
	number, known := g.sites[site]
	if !known {
		number = len(g.header.Sites)
		g.sites[site], g.header.Sites = number, append(g.header.Sites, site)
	}
	return number
}

// comm returns the communicator that comes after so many with the same members.
func (g *gathering) comm(members string, earlier int) int {
	if h := g.header; earlier == len(g.comms[members]) {
		var ranks []int32
		for word := range strings.FieldsSeq(members) {
			rank, _ := strconv.Atoi(word)
			ranks = append(ranks, int32(rank))
		}
		g.comms[members], h.Comms = append(g.comms[members], len(h.Comms)), append(h.Comms, ranks)
	}
	return g.comms[members][earlier]
}

func (g *gathering) write(ctx context.Context, to io.Writer, tally *mpitrace.Tally) error {
	w, err := mpitrace.NewWriter(to, g.header)
	for rank := 0; rank < len(g.ranks) && err == nil; rank++ {
		own := g.ranks[rank]
		err = eachEvent(g.path(rank, "events"), func(e *mpitrace.Event) error {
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
		if g.header.Incomplete != "" && (err == errGarbled || errors.Is(err, fs.ErrNotExist)) {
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
			data, err = rest, visit(e)
			if err != nil {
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
