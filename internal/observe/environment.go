package observe

import (
	"os"
	"path"
	"slices"
	"strings"
)

// These are the variables that tell one terminal, login or machine from another, and those that steer this program.
var (
	sessionNames = strings.Fields(`_ PWD OLDPWD SHLVL HOSTNAME PS1 PS2 LINES COLUMNS TERM COLORTERM COLORFGBG LS_COLORS
		TERM_PROGRAM TERM_PROGRAM_VERSION TERM_SESSION_ID SHELL_SESSION_ID SECURITYSESSIONID LaunchInstanceID SESSIONNAME
		WINDOW WINDOWID WINDOWPATH DISPLAY WAYLAND_DISPLAY XAUTHORITY SESSION_MANAGER DESKTOP_STARTUP_ID STY TMUX TMUX_PANE
		SSH_AUTH_SOCK SSH_AGENT_PID SSH_CLIENT SSH_CONNECTION SSH_TTY GPG_TTY DBUS_SESSION_BUS_ADDRESS XDG_VTNR XDG_SEAT
		XDG_ACTIVATION_TOKEN INVOCATION_ID JOURNAL_STREAM SYSTEMD_EXEC_PID MANAGERPID WSL_INTEROP WT_SESSION WT_PROFILE_ID
		VTE_VERSION STARSHIP_SESSION_KEY ATUIN_SESSION ATUIN_HISTORY_ID
		REPRISE_WAREHOUSE REPRISE_CATALOG REPRISE_CLUSTER REPRISE_SECRET REPRISE_SECRET_FILE REPRISE_PYTHON REPRISE_PROGRAM REPRISE_TRACE`)
	sessionPrefixes = strings.Fields(`XDG_SESSION_ ITERM_ VSCODE_ KITTY_ WEZTERM_ ALACRITTY_ KONSOLE_ GNOME_TERMINAL_ GHOSTTY_ ZELLIJ XPC_ JPY_`)
)

// OfSession reports whether a variable differs from one terminal to the next without anyone setting it.
func OfSession(name string) bool {
	return slices.Contains(sessionNames, name) || slices.ContainsFunc(sessionPrefixes, func(p string) bool { return strings.HasPrefix(name, p) })
}

func lastingVariables(pattern string) (names []string) {
	for _, variable := range os.Environ() {
		name, _, _ := strings.Cut(variable, "=")
		matches, _ := path.Match(strings.ToUpper(pattern), strings.ToUpper(name))
		if name != "" && (pattern == "" || matches) && !OfSession(name) {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return names
}

func (*View) variable(name string) sight {
	value, set := os.LookupEnv(name)
	if !set {
		return sight{value: absent}
	}
	return sight{value: digest(name, value)}
}

func environmentNoun(pattern string) string {
	if pattern == "" {
		return "the environment, all of which the code read,"
	}
	return "the environment, in which the code looked for " + pattern + ","
}

func (*View) environment(pattern string) sight {
	return sight{value: strings.ToValidUTF8(strings.Join(lastingVariables(pattern), "="), "?")}
}

func contrastNames(before, now string) string {
	had := strings.Split(before, "=")
	for name := range strings.SplitSeq(now, "=") {
		if !slices.Contains(had, name) {
			return "now has the variable " + name
		}
	}
	return "has lost a variable"
}
