package expr

// The Gregorian calendar repeats after 400 years. These functions count years from March, which puts the leap day last.
const (
	daysPerCycle = 146_097
	// Dates are shifted by cyclesBack cycles of 400 years, which makes every year positive, so that divisions round
	// down.
	cyclesBack = 1000
	// daysBack is from 1 March of the year -400 × cyclesBack to 1970-01-01.
	daysBack = 719_468 + cyclesBack*daysPerCycle
)

// civil returns the date that lies some days after 1970-01-01.
func civil(days int64) (year, month, day int64) {
	quarters := 4*uint64(days+daysBack) + 3
	century := quarters / daysPerCycle
	inCentury := quarters%daysPerCycle | 3
	ofYear := inCentury % 1461 / 4
	sinceMarch := (5*ofYear + 2) / 153
	// January and February belong to the next year.
	next := (sinceMarch + 2) / 12
	return int64(100*century+inCentury/1461+next) - 400*cyclesBack, int64(sinceMarch + 3 - 12*next), int64(ofYear - (153*sinceMarch+2)/5 + 1)
}

// monthStart returns the first day of a month, which counts from January of year 0.
func monthStart(months int64) int64 {
	year := floorDiv(months-2, 12)
	sinceMarch, century := uint64(months-2-12*year), floorDiv(year, 100)
	return 365*year + year>>2 - century + century>>2 + int64((153*sinceMarch+2)/5) - (daysBack - cyclesBack*daysPerCycle)
}

// monthOf returns the month of a day, counted from January of year 0.
func monthOf(days int64) int64 {
	year, month, _ := civil(days)
	return 12*year + month - 1
}

func yearOf(days int64) int64 {
	year, _, _ := civil(days)
	return year
}

// sinceMonday returns the days since the week began.
func sinceMonday(days int64) int64 { return floorMod(days+3, 7) }

// isoWeek returns the ISO 8601 year and week of a day. A week belongs to the year that its Thursday is in.
func isoWeek(days int64) (year, week int64) {
	thursday := days - sinceMonday(days) + 3
	year = yearOf(thursday)
	return year, (thursday-monthStart(12*year))/7 + 1
}

// floorDiv and floorMod take a positive divisor.
func floorDiv(x, by int64) int64 { return x/by + x%by>>63 }
func floorMod(x, by int64) int64 { return x%by + x%by>>63&by }
