package expr

import "testing"

func TestTimesAndIntervals(t *testing.T) {
	s, b := table("t time 23:30:00", "iv interval 1 month 1 day 01:00:00", "back interval -36 hours", "none interval NULL", "i int 7",
		"dt date 2024-01-31", "ts timestamp 2024-03-31 10:00:00", "x text 1.5 weeks ago")
	checkCases(t, s, b, `
		time '9:05' => 09:05:00
		'24:00'::time without time zone => 24:00:00
		'2024-01-31 10:30:00.1234567+02'::time => 10:30:00.123456
		ts::time => 10:00:00
		dt + t => 2024-01-31 23:30:00
		t + iv => 00:30:00
		t - '90 minutes' => 22:00:00
		t between '23:00' and '23:59' => true
		date_diff('minute', time '22:59:59', t) => 31
		interval 3 days => 3 days
		interval '2' centuries => 200 years
		interval 1.5 second => 00:00:01.5
		interval (i) hour - interval 1 day => -1 day 07:00:00
		x::interval => -10 days -12:00:00
		interval 'P1Y2M3DT4H5M6.7S' => 1 year 2 months 3 days 04:05:06.7
		ts - dt => 60 days 10:00:00
		dt - ts => -60 days -10:00:00
		ts - '2024-03-31' => 10:00:00
		ts - iv => 2024-02-28 09:00:00
		iv + dt => 2024-03-01 01:00:00
		dt + none => NULL
		-back => 36:00:00
		i * iv => 7 months 7 days 07:00:00
		iv * 1.5 => 1 month 16 days 13:30:00
		iv / 0 => NULL
		iv = interval 745 hour => true
		iv in (interval 1 day, interval '31 days 1 hour') => true
		back < interval '-1 day' => true
		hour(back) => -36
		epoch(interval 13 month) => 34149600.0
		date_trunc('day', iv) => 1 month 1 day
		time_bucket('1 day'::interval, ts) => 2024-03-31 00:00:00
		age(ts, dt) => 2 months 10:00:00
		age(date '2024-01-31', timestamp '2024-03-01 01:00') => -1 month -1 day -01:00:00
		make_time(9, 5, 1.25) + to_minutes(i) => 09:12:01.25
		normalized_interval(to_days(45) - back) => 1 month 16 days 12:00:00
		ts + interval 3000000 hour => 2366-06-27 10:00:00
		ts + interval '3000000 hours' => 2366-06-27 10:00:00
		interval 3000000 hour => error: out of range for interval
		iv * 3000000000 => error: out of range for interval
		ts + iv * 2500000 + iv * 2500000 => error: out of range for timestamp
		try_cast('10:30:00 1 day' as interval) => NULL
		time '24:00:01' => error: cannot cast '24:00:01' to time
		dt::time => error: cannot cast date to time
		year(t) => error: a time has no year
		week(iv) => error: an interval has no week
		date_diff('hour', t, ts) => error: cannot mix time and timestamp
		iv - ts => error: cannot apply - to interval and timestamp
		iv > 3 => error: cannot compare interval with int
		'7'::signed + '1.25'::dec(4,1) => 8.3`)
}
