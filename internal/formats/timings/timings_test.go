package timings

import (
	"fmt"
	"testing"

	"github.com/cutthrough-sim/cutthrough/internal/diag"
	"github.com/cutthrough-sim/cutthrough/internal/testkit"
)

func read(text string) (string, error) {
	var s Set
	err := s.Read([]byte(text+"\n"), "t.csv", new(diag.Warnings))
	all := ""
	for _, timing := range s.Timings {
		all += fmt.Sprintf("%d:%.7g ", timing.Bytes, timing.Seconds*1e6)
	}
	return all, err
}

func TestThousandsAndDecimalsAreToldApart(t *testing.T) {
	for _, text := range []string{
		"bytes,one_way_us\n1024,1.125\n8000,1234",
		"bytes;one_way_us\n1024;1,125\n8000;1234",
		"bytes;one_way_us\n1.024;1,125\n8.000;1.234",
		"bytes;one_way_us\n1024;1,125\n8.000;1.234,00",
		"bytes;one_way_us\n1024;1.1250\n8000;1234",
		"bytes;one_way_us\n1 024;1,125\n8 000;1 234",
		"bytes;one_way_us\n1'024;1.1250\n8'000;1'234.0",
		"bytes\tone_way_us\n1,024\t1.125\n8,000\t1,234",
		"Bytes,One way (us)\n\"1,024\",1.125\nBytes,One way (us)\n\"8,000\",\"1,234\"",
		"# OSU MPI Latency Test\n1.024 1,1250\n8.000 1.234,0000",
	} {
		if got, err := read(text); got != "1024:1.125 8000:1234 " || err != nil {
			t.Errorf("%q gave %s, %v", text, got, err)
		}
	}
}

func TestDoubtfulNumbersAreRefused(t *testing.T) {
	for text, want := range map[string]string{
		"bytes;one_way_ns\n8;1.234":             `t.csv:2: the mark in "1.234" may be a decimal point or separate thousands`,
		"bytes\tone_way_ns\n8\t1,234":           "separate thousands",
		"bytes,one_way_us\n1.024,2.5":           "separate thousands",
		"bytes,one_way_us\n1.5,2.5":             "not a whole number",
		"bytes,one_way_us,bytes\n1,2,3":         "two columns called bytes",
		"bytes,one_way_us\n8,NaN":               "not a number",
		"# OSU MPI Latency Test\n1 1.0\n2 -nan": "not a number",
		"# OSU MPI Latency Test\n1 1.0\n2 -1.0": "not a number",
		"# OSU MPI Bandwidth Test\n0 1.0":       "no bandwidth",
	} {
		_, err := read(text)
		testkit.ErrorHas(t, err, want)
	}
}
