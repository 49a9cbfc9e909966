package ops

// Spare is something that is slow to start, and that is started ahead for an operator's next run on a node.
type Spare interface{ Close() }

// Spares keeps those of one operator. Any goroutine may use it.
type Spares interface {
	// Take returns one that is then the caller's to close, or nil.
	Take() Spare
	// Order has one started once the node is idle, unless the operator has so many. Start may return nil.
	Order(most int, start func() Spare)
}
