package otf2

import (
	"regexp"
	"slices"
	"strings"

	"github.com/cutthrough-sim/cutthrough/internal/formats/mpitrace"
)

// definitions are what an archive says ahead of its events.
type definitions struct {
	creator string
	// isEZTrace chooses between its conventions and those of Score-P.
	isEZTrace      bool
	property       string
	ticksPerSecond uint64
	regions        map[uint64]*region
	locations      map[uint64]*location
	// world lists the location of each rank.
	world  []uint64
	groups map[uint64]*group
	comms  map[uint64]*comm
}

type region struct {
	name string
	// call is the function of MPI in lower case, without its prefix, or "" for any other region.
	call string
	role role
}

// A group lists ranks of the world.
type group struct {
	members []int32
	isSelf  bool
	// isGlobal says that events name ranks of the world.
	isGlobal bool
}

type comm struct {
	isWorld bool
	// groups has two entries for an intercommunicator.
	groups []uint64

	// The rest is set at its first use. number is its place in the header, which for MPI_COMM_SELF is the rank's self.
	number int
	sides  []*group
	member map[int32]int
}

const (
	endOfEZTrace = "EZTrace finalize"
	// allOfEZTrace is the region around a whole thread.
	allOfEZTrace = "Working"
)

func (d *draft) describe(l *line) error {
	switch key := l.word(); {
	case key == "Creator":
		// Results are passed on, so they get only the writer's name and version.
		words := strings.Fields(withoutFolders(l.rest))
		d.creator = strings.Join(words[:min(len(words), 2)], " ")
	case key != "Property":
	case l.word() == "name":
		d.property = l.rest
	case d.property == "OTF2::MPI_COMMUNICATION_COMPLETE" && l.rest == "false":
		d.lacksCalls = true
	}
	return nil
}

var folders = regexp.MustCompile(`(^|[^\w/])/(?:[^/\s]+/)+`)

// withoutFolders shortens each absolute path in a text to its file's name, since a folder may name a user.
func withoutFolders(text string) string { return folders.ReplaceAllString(text, "$1") }

func (d *draft) define(l *line) error {
	switch l.word() {
	case "CLOCK_PROPERTIES":
		d.ticksPerSecond = l.number(l.last("Ticks per Seconds: "))
	case "LOCATION":
		id := l.number(l.word())
		d.locations[id] = &location{process: l.reference(l.last(", Group: ")), declared: l.number(l.last(", # Events: "))}
	case "REGION":
		// A name with a line break in it loses the rest of its definition, and is not MPI's.
		id, r := l.number(l.word()), &region{name: withoutFolders(name(l.rest))}
		_, paradigm, _ := strings.Cut(l.rest, ", Paradigm: ")
		if call, found := strings.CutPrefix(strings.ToLower(r.name), "mpi_"); found && (isMPI(paradigm) || !d.isScoreP()) {
			r.call = strings.TrimSuffix(strings.TrimRight(call, "_"), "_c")
			r.role = roleOf(r.call)
		}
		d.regions[id] = r
		d.isEZTrace = d.isEZTrace || r.name == endOfEZTrace
	case "GROUP":
		d.defineGroup(l)
	case "COMM":
		id := l.number(l.word())
		l.last(", Parent: ")
		d.comms[id] = &comm{groups: []uint64{l.reference(l.last(", Group: "))}, isWorld: name(l.rest) == "MPI_COMM_WORLD"}
	case "INTER_COMM":
		id := l.number(l.word())
		l.last(", Common Communicator: ")
		second := l.reference(l.last(", Group B: "))
		d.comms[id] = &comm{groups: []uint64{l.reference(l.last(", Group A: ")), second}}
	}
	return nil
}

func (d *definitions) isScoreP() bool { return strings.HasPrefix(d.creator, "Score-P") }

func isMPI(paradigm string) bool {
	return strings.HasPrefix(paradigm, "MPI") || strings.HasPrefix(paradigm, `"MPI"`)
}

var (
	groupFields  = regexp.MustCompile(`, Type: (COMM_\w+), Paradigm: "?MPI\b.*?, Flags: (.*?), (\d+) Members?`)
	memberAsRank = regexp.MustCompile(`(?:^:|[)],) (\d+) [(]`)
	memberAsName = regexp.MustCompile(`<(\d+)>(?:,|$)`)
)

func (d *draft) defineGroup(l *line) {
	id, found := l.number(l.word()), groupFields.FindStringSubmatch(l.rest)
	if found == nil {
		return
	}
	_, list, _ := strings.Cut(l.rest, found[0])
	members := func(pattern *regexp.Regexp) (all []uint64) {
		for _, member := range pattern.FindAllStringSubmatch(list, -1) {
			all = append(all, l.number(member[1]))
		}
		l.isGarbled = l.isGarbled || uint64(len(all)) != l.number(found[3])
		return all
	}
	if found[1] == "COMM_LOCATIONS" {
		d.world = members(memberAsName)
		return
	}
	g := &group{isSelf: found[1] == "COMM_SELF", isGlobal: strings.Contains(found[2], "GLOBAL_MEMBERS")}
	for _, rank := range members(memberAsRank) {
		g.members = append(g.members, int32(min(rank, 1<<30)))
	}
	d.groups[id] = g
}

// begin ends the definitions. Each thread belongs to the rank of its process.
func (d *draft) begin() error {
	switch {
	case len(d.world) == 0:
		return d.lacksMPI()
	case d.ticksPerSecond == 0:
		return d.damaged("it does not define its clock")
	}
	d.header, d.ranks = mpitrace.NewHeader(len(d.world)), make([]rank, len(d.world))
	byProcess := map[uint64]*rank{}
	for i, id := range d.world {
		at := d.locations[id]
		if at == nil || byProcess[at.process] != nil {
			return d.damaged("rank %d has no process of its own", i)
		}
		d.ranks[i] = rank{number: i, main: at, open: map[uint64]int{}, late: map[int]mpitrace.Event{}}
		byProcess[at.process] = &d.ranks[i]
	}
	for _, at := range d.locations {
		at.rank = byProcess[at.process]
	}
	return nil
}

// use returns a communicator of a rank, and enters it in the header.
func (d *draft) use(id uint64, r *rank) (*comm, error) {
	c := d.comms[id]
	if c == nil {
		return nil, d.at.Errorf("rank %d uses a communicator that the trace does not define", r.number).Hint("copy the archive again, or " + useRecord)
	}
	if c.sides == nil {
		for _, id := range c.groups {
			c.sides = append(c.sides, d.groups[id])
			if d.groups[id] == nil {
				return nil, d.damaged("a communicator has no group")
			}
		}
		if !c.sides[0].isSelf {
			d.enter(c)
		}
	}
	if c.sides[0].isSelf {
		if r.self == nil {
			r.self = &comm{sides: []*group{{members: []int32{int32(r.number)}}}}
			d.enter(r.self)
		}
		c = r.self
	}
	if _, belongs := c.member[int32(r.number)]; !belongs {
		return nil, d.damaged("rank %d uses a communicator that it is not in", r.number)
	}
	return c, nil
}

func (d *draft) enter(c *comm) {
	var members []int32
	for _, side := range c.sides {
		members = append(members, side.members...)
	}
	c.member = make(map[int32]int, len(members))
	isWorld := c.isWorld && len(members) == len(d.ranks)
	for i, rank := range members {
		c.member[rank], isWorld = i, isWorld && int(rank) == i
	}
	if !isWorld {
		c.number, d.header.Comms = len(d.header.Comms), append(d.header.Comms, slices.Clip(members))
	}
	d.used[c.number] = c
}

// peer turns the number that a rank gives in a communicator into a rank of the world.
func (d *draft) peer(c *comm, r *rank, number uint64) (int, error) {
	side := c.sides[0]
	if len(c.sides) > 1 && c.member[int32(r.number)] < len(side.members) {
		side = c.sides[1]
	}
	peer := int32(min(number, 1<<30))
	if !side.isGlobal && int(peer) < len(side.members) {
		peer = side.members[peer]
	} else if !side.isGlobal {
		peer = -1
	}
	if _, belongs := c.member[peer]; !belongs || int(peer) >= len(d.ranks) {
		return 0, d.damaged("rank %d names rank %d, in a communicator of %d", r.number, number, len(side.members))
	}
	return int(peer), nil
}
