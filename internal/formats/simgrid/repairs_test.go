package simgrid

import "testing"

func TestAWaitFindsTheOldestRequestOfItsKeyAmongMany(t *testing.T) {
	const tags = 1000
	var pending requestList
	for number := 1; number <= 2*tags; number++ {
		pending.add(request{requestKey{0, 1, (number - 1) % tags}, number})
	}
	for tag := tags - 1; tag >= 0; tag-- {
		for _, want := range []int{tag + 1, tags + tag + 1, 0} {
			if got := pending.takeOldest(requestKey{0, 1, tag}); got != want {
				t.Fatalf("a wait for tag %d finds request %d, want %d", tag, got, want)
			}
		}
	}
}
