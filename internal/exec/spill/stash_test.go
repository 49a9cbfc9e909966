package spill

import "testing"

func TestStashKeepsWhatFitsItsShare(t *testing.T) {
	budget := NewBudget(8000)
	s := NewStash(budget.ForStashes(), 4000)
	piece := make([]byte, 300)
	for i := range 2 {
		s.Put("small", i, piece)
		s.Put("small", i, piece)
	}
	for i := range 5 {
		s.Put("large", i, piece)
	}
	if held := budget.Held(); held != 600 || s.Take("large", 0) != nil || s.Take("large", 4) != nil {
		t.Errorf("%d bytes are held, want only the small key's", held)
	}
	if first, again := s.Take("small", 1), s.Take("small", 1); len(first) != 300 || again != nil || budget.Held() != 300 {
		t.Errorf("took %d and then %d bytes, and %d are held", len(first), len(again), budget.Held())
	}
	s.Close()
	s.Put("late", 0, piece)
	s.Drop("late")
	if s.Take("small", 0) != nil || budget.Held() != 0 {
		t.Errorf("%d bytes are held after the end", budget.Held())
	}
}
