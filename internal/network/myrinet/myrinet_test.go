package myrinet

import (
	"bytes"
	"errors"
	"testing"
)

func TestCRCOfTheStandardCheckString(t *testing.T) {
	if got := CRC([]byte("123456789")); got != 0xf4 {
		t.Errorf("got %#x", got)
	}
}

// cross sends a packet through three switches, flipping a bit, counted from its end, on one of the four cables.
func cross(t *testing.T, payload []byte, cable, bit int) ([]byte, error) {
	packet := Encode([]int{3, -2, 0}, 0x0008, payload)
	for hop := 0; ; hop++ {
		if hop == cable {
			packet[len(packet)-1-bit/8] ^= 1 << (bit % 8)
		}
		if hop == 3 {
			if cable >= 0 && syndrome(packet) != Syndrome(int64(bit)) {
				t.Fatalf("bit %d has the syndrome %#x, not %#x", bit, syndrome(packet), Syndrome(int64(bit)))
			}
			_, got, err := Receive(packet)
			return got, err
		}
		port, rest, err := Forward(packet, true, 4)
		if want := []int{7, 2, 4}[hop]; err != nil || port != want || len(rest) != len(packet)-1 {
			t.Fatalf("hop %d: port %d, want %d; %v", hop, port, want, err)
		}
		packet = rest
	}
}

func TestEverySingleBitErrorIsCaughtOnEveryCable(t *testing.T) {
	payload := bytes.Repeat([]byte("cut-through "), 25)
	if got, err := cross(t, payload, -1, 0); err != nil || !bytes.Equal(got, payload) {
		t.Fatalf("an undamaged packet arrives as %q, %v", got, err)
	}
	for cable := range 4 {
		for bit := range 8 * (len(payload) + Overhead) {
			if _, err := cross(t, payload, cable, bit); !errors.Is(err, ErrDamaged) {
				t.Fatalf("bit %d on cable %d: got %v", bit, cable, err)
			}
		}
	}
}

func TestTheTopBitTellsASwitchFromAHost(t *testing.T) {
	if _, _, err := Receive(Encode([]int{1}, 0x0008, nil)); err != ErrNotForHost {
		t.Errorf("a host takes a route byte: %v", err)
	}
	if _, _, err := Forward(Encode(nil, 0x700f, []byte{1}), false, 0); err != ErrNotForSwitch {
		t.Errorf("a switch takes a type byte: %v", err)
	}
	if port, _, _ := Forward(Encode([]int{40}, 0x0008, nil), false, 9); port != 40 {
		t.Errorf("absolute port 40 reads as %d", port)
	}
}
