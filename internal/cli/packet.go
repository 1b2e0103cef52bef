package cli

import (
	"cmp"
	"encoding/hex"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/cutthrough-sim/cutthrough/internal/core/diag"
	"github.com/cutthrough-sim/cutthrough/internal/core/units"
	"github.com/cutthrough-sim/cutthrough/internal/model/config"
	"github.com/cutthrough-sim/cutthrough/internal/network/fabric"
	"github.com/cutthrough-sim/cutthrough/internal/network/myrinet"
	"github.com/cutthrough-sim/cutthrough/internal/network/routing"
	"github.com/cutthrough-sim/cutthrough/internal/network/topology"
)

type packetFlags struct {
	from, to, payload string
	route             []int
	flip              int
}

func newPacket() *cobra.Command {
	var input inputFlags
	var flags packetFlags
	command := &cobra.Command{
		Use:   "packet INPUT...",
		Short: "Print one Myrinet packet's bytes, hop by hop",
		Long: "Print the bytes of one Myrinet packet on each cable: route, type, payload and CRC.\n" +
			"A header from nic.header is not shown separately: include it in --payload.\n\n" + inputHelp,
		Example: `  cutthrough packet hpvm --payload cafe
  cutthrough packet hpsc --from io/n0 --to r0/b0/n1 --flip 9`,
		Args: needsInput,
		RunE: func(command *cobra.Command, args []string) error {
			s, err := input.loadSimulation(command, args)
			if err != nil {
				return err
			}
			if s.Fabric.Myrinet == nil {
				return s.Model.Machine.At().Errorf("this machine does not use Myrinet's wire format").Hint("add --set 'machine.myrinet={}'")
			}
			text, err := flags.trace(s.Fabric)
			if err != nil {
				return err
			}
			return present(command, nil, s.Warnings.Texts, false, func() string { return text })
		},
	}
	input.addTo(command)
	command.Flags().StringVar(&flags.from, "from", "", "the sending `HOST` (default: the first)")
	command.Flags().StringVar(&flags.to, "to", "", "the receiving `HOST` (default: the last)")
	command.Flags().IntSliceVar(&flags.route, "route", nil, "the output port `NUMBERS` at each switch, such as 3,1, in place of --to")
	command.Flags().StringVar(&flags.payload, "payload", "c0ffee", "the payload, in `HEX`")
	command.Flags().IntVar(&flags.flip, "flip", -1, "flip this `BIT` on the first cable, counted from 0 at the packet's end")
	command.Flags().Lookup("flip").DefValue = "none"
	command.MarkFlagsMutuallyExclusive("to", "route")
	return command
}

func (p *packetFlags) findRoute(f *fabric.Fabric) (src int32, route []routing.Hop, err error) {
	if src, err = f.Host(config.Text{Value: cmp.Or(p.from, f.Name(0)), Pos: diag.Pos{File: "--from"}}); err != nil {
		return 0, nil, err
	}
	src = f.CabledEnd(src)
	if p.route != nil {
		route, _, err = routing.Follow(f.Graph, src, p.route, diag.Pos{File: "--route"})
		return src, route, err
	}
	dst, err := f.Host(config.Text{Value: cmp.Or(p.to, f.Name(f.Hosts[len(f.Hosts)-1])), Pos: diag.Pos{File: "--to"}})
	return src, routing.Walk(f.Graph, f.NewRouter(), routing.Header{Src: src, Dst: f.CabledEnd(dst)}), err
}

func (p *packetFlags) trace(f *fabric.Fabric) (string, error) {
	payload, err := hex.DecodeString(strings.ReplaceAll(p.payload, " ", ""))
	if err != nil {
		return "", diag.Errorf("--payload %q is not hexadecimal", p.payload).Hint("write two digits a byte, as in c0ffee")
	}
	port, route, err := p.findRoute(f)
	if err != nil {
		return "", err
	}
	words, from := routing.Words(f.Graph, route), port
	for i, hop := range route {
		if f.Myrinet.Relative() {
			words[i] -= int(f.Number(f.Peer[from]))
		}
		from = hop.Port
		if !myrinet.Fits(words[i], f.Myrinet.Relative()) {
			return "", diag.Errorf("no route byte can name %s, which is in an abstract part of the machine", f.PortName(from)).Hint("make the part detailed")
		}
	}
	packet := myrinet.Encode(words, uint16(f.Myrinet.Type), payload)
	if p.flip >= 8*len(packet) || p.flip < -1 {
		return "", diag.Errorf("the packet has no bit %d", p.flip).Hint("its bits are 0 to %d", 8*len(packet)-1)
	} else if p.flip >= 0 {
		packet[len(packet)-1-p.flip/8] ^= 1 << (p.flip % 8)
	}
	rows, end := carry(f, port, packet, len(words))
	return fmt.Sprintf("A packet of %s with %s port numbers, on each cable, as route | type | payload | CRC:\n%s%s\n",
		units.Count(len(packet), "byte"), f.Myrinet.Ports, columns(rows), diag.Printable(end)), nil
}

// carry lets the switches and the host decode a packet that leaves by a port.
func carry(f *fabric.Fabric, port int32, packet []byte, routeBytes int) (rows [][]string, end string) {
	for ; ; routeBytes = max(routeBytes-1, 0) {
		input, last := f.Peer[port], len(packet)-1
		node := f.Owner[input]
		rows = append(rows, []string{
			f.PortName(port) + " -> " + f.PortName(input),
			fmt.Sprintf("% x", packet[:routeBytes]),
			fmt.Sprintf("| % x | % x | %02x", packet[routeBytes:routeBytes+2], packet[routeBytes+2:last], packet[last]),
		})
		if f.IsHost(node) {
			if _, _, err := myrinet.Receive(packet); err != nil {
				return rows, fmt.Sprintf("%s drops the packet: %v.", f.Name(node), err)
			}
			return rows, f.Name(node) + " accepts the packet: the CRC matches."
		}
		number, rest, err := myrinet.Forward(packet, f.Myrinet.Relative(), int(f.Number(input)))
		if err != nil {
			return rows, fmt.Sprintf("%s drops the packet: %v.", f.Name(node), err)
		}
		first, afterLast := f.Ports(node)
		port, packet = first+int32(number), rest
		if port < first || port >= afterLast || f.Peer[port] == topology.Unused {
			return rows, fmt.Sprintf("%s drops the packet: its port %d has no cable.", f.Name(node), number)
		}
	}
}
