package vec

// Indexes returns the marked columns in ascending order.
func (c Columns) Indexes() (indexes []int) {
	for column, marked := range c {
		if marked {
			indexes = append(indexes, column)
		}
	}
	return indexes
}

// Meets reports whether the two sets have a column in common. other has at least the length of c.
func (c Columns) Meets(other Columns) bool {
	for i, marked := range c {
		if marked && other[i] {
			return true
		}
	}
	return false
}

// Covers reports whether every column that others marks is marked.
func (c Columns) Covers(others Columns) bool {
	for column, marked := range others {
		if marked && !c[column] {
			return false
		}
	}
	return true
}
