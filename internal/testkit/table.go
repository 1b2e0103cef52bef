package testkit

import (
	"encoding/csv"
	"os"
	"strconv"
	"testing"
)

// SharedTable returns the rows of a CSV file in ../shared, without its header.
func SharedTable(t *testing.T, path string) [][]string {
	file, err := os.Open(Shared(t, path))
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	rows, err := csv.NewReader(file).ReadAll()
	if err != nil {
		t.Fatal(err)
	}
	return rows[1:]
}

// Number reads a cell of such a table.
func Number(t *testing.T, text string) float64 {
	value, err := strconv.ParseFloat(text, 64)
	if err != nil {
		t.Fatal(err)
	}
	return value
}
