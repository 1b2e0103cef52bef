package spool

import (
	"encoding/binary"
	"testing"
)

func TestRecordsComeBackFromMemoryAndFromTheFile(t *testing.T) {
	const count = 10_000
	s, logs := &Spool{kept: inMemory - 5*blockSize}, make([]Log, 2)
	for i := range uint32(2 * count) {
		if err := s.Append(&logs[i%2], func(data []byte) []byte { return binary.LittleEndian.AppendUint32(data, i) }); err != nil {
			t.Fatal(err)
		}
	}
	if s.written == 0 {
		t.Error("nothing went to the file")
	}
	cursor := s.Read(&logs[1])
	for i := range uint32(count) {
		if more, err := cursor.Fill(); !more || err != nil || binary.LittleEndian.Uint32(cursor.Data) != 2*i+1 {
			t.Fatalf("record %d: got %v, %v", i, more, err)
		}
		cursor.Data = cursor.Data[4:]
	}
	if more, _ := cursor.Fill(); more {
		t.Error("there are too many records")
	}
}
