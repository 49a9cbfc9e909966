package cli

import (
	"slices"
	"strings"
	"unicode"

	"github.com/spf13/cobra"

	"github.com/reprise-flow/reprise/internal/ui/display"
	"github.com/reprise-flow/reprise/workflow"
)

// addStockCommands adds Cobra's own commands, with examples.
func addStockCommands(root *cobra.Command) {
	root.InitDefaultCompletionCmd()
	root.InitDefaultHelpCmd()
	for path, example := range map[string]string{
		"help":                  "reprise help cache gc",
		"completion":            "source <(reprise completion bash)",
		"completion bash":       "source <(reprise completion bash)",
		"completion zsh":        "source <(reprise completion zsh)",
		"completion fish":       "reprise completion fish | source",
		"completion powershell": "reprise completion powershell | Out-String | Invoke-Expression",
	} {
		command, _, _ := root.Find(strings.Fields(path)) // they have just been added
		command.Example = "  " + example
	}
}

// complete sets up shell completion for a command and its subcommands: of arguments, by their names in the Use line,
// and of flags' values.
func (a *app) complete(command *cobra.Command) {
	for _, sub := range command.Commands() {
		a.complete(sub)
	}
	names := strings.Fields(command.Use)[1:]
	if !command.HasSubCommands() {
		command.ValidArgsFunction = func(_ *cobra.Command, args []string, _ string) ([]string, cobra.ShellCompDirective) {
			name := ""
			if len(args) < len(names) || strings.HasSuffix(command.Use, "...]") {
				name = names[min(len(args), len(names)-1)]
			}
			switch {
			case name == "FILE":
				return []string{"yaml", "yml", "json", "sql"}, cobra.ShellCompDirectiveFilterFileExt
			case strings.Contains(name, "NAME"):
				return operatorNames(command, args, "")
			case name == "[TYPE]":
				return a.registry.Types(), cobra.ShellCompDirectiveNoFileComp
			}
			return nil, cobra.ShellCompDirectiveNoFileComp
		}
	}
	formats := display.Formats
	if command.Name() == "plan" {
		formats = []string{"text", "mermaid", "dot"}
	}
	for flag, values := range map[string]cobra.CompletionFunc{
		"until": operatorNames, "force": operatorNames, "retry": operatorNames, "set": paramNames, "format": cobra.FixedCompletions(formats, cobra.ShellCompDirectiveNoFileComp),
	} {
		_ = command.RegisterFlagCompletionFunc(flag, values) // the command may not have it
	}
}

// workflowIn reads the first argument that is a workflow. It returns nil if there is none.
func workflowIn(args []string) *workflow.Workflow {
	for _, file := range args {
		if w, err := workflow.Load(file); err == nil {
			return w
		}
	}
	return nil
}

// word reports whether a name needs no quoting in any shell.
func word(name string) bool {
	return !strings.ContainsFunc(name, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) && r != '_' && r != '-' })
}

func operatorNames(_ *cobra.Command, args []string, _ string) (names []string, _ cobra.ShellCompDirective) {
	if w := workflowIn(args); w != nil {
		names = slices.DeleteFunc(workflow.Operators(w.WithCode(nil)), func(name string) bool { return !word(strings.ReplaceAll(name, ":", "")) })
	}
	return names, cobra.ShellCompDirectiveNoFileComp
}

func paramNames(_ *cobra.Command, args []string, _ string) (names []string, _ cobra.ShellCompDirective) {
	var params []workflow.OutlinedParam
	if w := workflowIn(args); w != nil {
		params = w.Outline().Params
	}
	for _, p := range params {
		if word(p.Name) {
			names = append(names, p.Name+"=")
		}
	}
	return names, cobra.ShellCompDirectiveNoFileComp | cobra.ShellCompDirectiveNoSpace
}
