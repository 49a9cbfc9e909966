package window

import (
	"github.com/reprise-flow/reprise/internal/sql/expr"
	"github.com/reprise-flow/reprise/internal/vec"
)

// ranking returns a function that goes by a row's place alone, or nil if the call is of another kind.
func ranking(call expr.WindowCall) function {
	switch call.Func {
	case expr.RowNumber:
		return counts(func(c *chunk, out []int64) {
			for i, partition := range c.partitions {
				out[i] = c.first + int64(i) - partition.from + 1
			}
		})
	case expr.Rank:
		return counts(func(c *chunk, out []int64) {
			for i, partition := range c.partitions {
				out[i] = c.peers[i].from - partition.from + 1
			}
		})
	case expr.DenseRank:
		var last int64
		return counts(func(c *chunk, out []int64) {
			rank := last
			for i, partition := range c.partitions {
				row := c.first + int64(i)
				rank = rank*int64(vec.Bit(row != partition.from)) + int64(vec.Bit(row == c.peers[i].from))
				out[i] = rank
			}
			last = rank
		})
	case expr.Ntile:
		if call.Count != nil {
			return varyingNtile(call)
		}
		return counts(func(c *chunk, out []int64) {
			for i, partition := range c.partitions {
				out[i] = bucket(c.first+int64(i)-partition.from, partition.len(), call.N)
			}
		})
	case expr.PercentRank:
		return shares(func(c *chunk, out []float64) {
			for i, partition := range c.partitions {
				out[i] = float64(c.peers[i].from-partition.from) / float64(max(partition.len()-1, 1))
			}
		})
	case expr.CumeDist:
		return shares(func(c *chunk, out []float64) {
			for i, partition := range c.partitions {
				out[i] = float64(c.peers[i].to-partition.from) / float64(partition.len())
			}
		})
	}
	return nil
}

// bucket numbers from 1 the buckets into which rows are cut. Their sizes differ by one at most, the larger ones first.
func bucket(row, rows, buckets int64) int64 {
	size, larger := rows/buckets, rows%buckets
	if row < larger*(size+1) {
		return row/(size+1) + 1
	}
	return (row-larger)/size + 1
}

func counts(fill func(c *chunk, out []int64)) function {
	return func(c *chunk) (*vec.Vector, error) {
		out := vec.New(vec.Int, c.Rows)
		fill(c, out.Ints)
		return out, nil
	}
}

func shares(fill func(c *chunk, out []float64)) function {
	return func(c *chunk) (*vec.Vector, error) {
		out := vec.New(vec.Double, c.Rows)
		fill(c, out.Floats)
		return out, nil
	}
}
