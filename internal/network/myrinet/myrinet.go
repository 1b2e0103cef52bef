// Package myrinet is Myrinet's wire format: a route byte for each switch, a 2-byte type, any payload, and a CRC-8.
//
// The layout is that of ANSI/VITA 26-1998. The coding of a route byte and the CRC's polynomial are assumed.
package myrinet

import (
	"encoding/binary"
	"errors"
)

const (
	// Overhead is the bytes of a packet beyond its route and payload.
	Overhead = 3
	// MostPorts and MostRelativePorts are the largest switches that a route byte's six bits can address.
	MostPorts, MostRelativePorts = 64, 32

	forSwitch = 0x80
	portBits  = 0x3f
	// polynomial is x^8 + x^2 + x + 1, in which x has this period.
	polynomial, period = 0x07, 127
)

var (
	ErrNotForSwitch = errors.New("the leading byte is for a host")
	ErrNotForHost   = errors.New("the leading byte is for a switch")
	ErrDamaged      = errors.New("the CRC does not match")
)

// Fits reports whether a route byte can hold a word.
func Fits(word int, relative bool) bool {
	if relative {
		return max(word, -word) < MostRelativePorts
	}
	return word < MostPorts
}

// Encode builds a packet. Each word is a port's number, or with relative ports its distance from the input port.
func Encode(words []int, packetType uint16, payload []byte) []byte {
	var packet []byte
	for _, word := range words {
		packet = append(packet, forSwitch|byte(word)&portBits)
	}
	packet = append(binary.BigEndian.AppendUint16(packet, packetType), payload...)
	return append(packet, CRC(packet))
}

// Forward does what a switch does: it strips the leading byte, and returns the port that it names. The new CRC is as
// wrong as the old one was, so damage stays visible to the end.
func Forward(packet []byte, relative bool, inputPort int) (port int, rest []byte, err error) {
	if len(packet) <= Overhead || packet[0]&forSwitch == 0 {
		return 0, nil, ErrNotForSwitch
	}
	port = int(packet[0] & portBits)
	if relative {
		port = inputPort + int(int8(packet[0]<<2)>>2)
	}
	rest = append(rest, packet[1:len(packet)-1]...)
	return port, append(rest, CRC(rest)^syndrome(packet)), nil
}

// Receive does what a host's interface does.
func Receive(packet []byte) (packetType uint16, payload []byte, err error) {
	switch {
	case len(packet) < Overhead || syndrome(packet) != 0:
		return 0, nil, ErrDamaged
	case packet[0]&forSwitch != 0:
		return 0, nil, ErrNotForHost
	}
	return binary.BigEndian.Uint16(packet), packet[2 : len(packet)-1], nil
}

func CRC(data []byte) byte {
	var crc byte
	for _, b := range data {
		crc ^= b
		for range 8 {
			crc = timesX(crc)
		}
	}
	return crc
}

func timesX(remainder byte) byte { return remainder<<1 ^ remainder>>7*polynomial }

func syndrome(packet []byte) byte { return CRC(packet[:len(packet)-1]) ^ packet[len(packet)-1] }

// Syndrome returns how flipping one bit, counted from a packet's end, changes the receiver's check. The syndromes of
// several flips combine by exclusive or, whatever the packet holds, and the damage is missed if that gives 0.
func Syndrome(bitFromEnd int64) byte {
	remainder := byte(1)
	for range bitFromEnd % period {
		remainder = timesX(remainder)
	}
	return remainder
}
