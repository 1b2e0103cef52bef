package config

// An Index is for following many paths through trees whose mappings may be as large as a machine.
type Index map[*Node]map[string]*Node

// Get is [Node.Get], in a time that does not grow with the size of the mappings.
func (x Index) Get(n *Node, keys ...string) *Node {
	for _, key := range keys {
		if n == nil {
			return nil
		}
		if x[n] == nil {
			x[n] = make(map[string]*Node, len(n.Fields))
			for i := len(n.Fields) - 1; i >= 0; i-- {
				x[n][n.Fields[i].Key.Text] = n.Fields[i].Value
			}
		}
		if n = x[n][key]; n != nil && n.Kind == Null {
			return nil
		}
	}
	return n
}
