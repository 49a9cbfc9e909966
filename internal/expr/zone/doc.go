// Package zone owns the rules of time zones. They are part of the program, since time.LoadLocation prefers the
// machine's files, and two machines must give one answer. Load fails only for an unknown name.
//
// zoneinfo.zip is release 2025c of the IANA Time Zone Database, which is in the public domain, as Go ships it in
// lib/time. Another release can change saved results, so it needs a new format of cache keys.
package zone
