package trace

// Op is what a call is about to do.
type Op uint8

// The operations. Each has a Path unless it says otherwise.
const (
	// Open opens a file, or runs it as a program.
	Open Op = iota + 1
	// Stat asks about a path without opening it.
	Stat
	// Enter opens a folder or makes it the current one, so that later paths may start from it.
	Enter
	// List reads the names in a folder.
	List
	ReadLink
	MakeFolder
	MakeSymlink
	Remove
	// Rename moves Path to To, and HardLink gives it that as a second name.
	Rename
	HardLink
	// Connect has an Address and no path. It connects a socket, or sends from one that is not connected.
	Connect
	// Signal is a word from the process to its tracer, which Path holds. See SignalPrefix.
	Signal
	// Unseen has no path. It says that a process may use files in ways that cannot be followed.
	Unseen
)

// SignalPrefix begins the path of an access(2) that is a Signal. The call succeeds only if a tracer has understood it.
const SignalPrefix = "/.reprise-trace/"

// Call is one system call.
type Call struct {
	Op Op
	// Thread is the id of the calling thread.
	Thread   int
	Path, To Path
	// Address is HOST:PORT or a Unix socket's path, which begins with "@" if it is abstract.
	Address string
	// Flags are those of os.OpenFile for Open. Other operations have O_EXCL if they fail rather than replace a file.
	Flags int
}

// Path is a path that a call names.
type Path struct {
	// Name is absolute and clean.
	Name string
	// Relative says that the call gave it from its current folder, or from one that it had opened.
	Relative bool
	// Climbs says that it began with "..".
	Climbs bool
}

// Filter is what a process needs to install the filter. It calls seccomp(2) to set Program, with each of Flags in turn
// until one is accepted, and sends the descriptor that this returns over the Tracer's socket.
type Filter struct {
	Seccomp int
	Program []byte
	Flags   []int
}
