package main

import (
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/voxkiln/voxkiln/internal/recipe"
)

// choices returns the values of a flag that takes one of a few words.
func choices(flag string) []string {
	switch flag {
	case "profile":
		return recipe.Profiles{}.Names()
	case "lods":
		return []string{recipe.LevelsAuto}
	case "sort":
		return []string{"name", "date", "size", "gpu"}
	case "log-level":
		return []string{"debug", "info", "warn", "error"}
	}
	return recipe.Choices(flag)
}

// addCompletions has a shell offer each flag its own values: words, folders, files or nothing.
func addCompletions(cmd *cobra.Command) {
	if !slices.ContainsFunc([]string{"INPUT", "FILE", "FOLDER"}, func(word string) bool { return strings.Contains(cmd.Use, word) }) {
		cmd.ValidArgsFunction = cobra.NoFileCompletions
	}
	cmd.Flags().VisitAll(func(flag *pflag.Flag) {
		complete := cobra.FixedCompletions(choices(flag.Name), cobra.ShellCompDirectiveNoFileComp)
		switch kind, _ := pflag.UnquoteUsage(flag); kind {
		case "", "FILE":
			return
		case "DIR":
			complete = cobra.FixedCompletions(nil, cobra.ShellCompDirectiveFilterDirs)
		case "LIST":
			complete = func(_ *cobra.Command, _ []string, typed string) (words []string, _ cobra.ShellCompDirective) {
				for _, word := range choices(flag.Name) {
					words = append(words, typed[:strings.LastIndex(typed, ",")+1]+word)
				}
				return words, cobra.ShellCompDirectiveNoFileComp
			}
		}
		_ = cmd.RegisterFlagCompletionFunc(flag.Name, complete) // fails only for an unknown flag
	})
}

// addCompletionCommand adds cobra's own, which would answer an unknown shell with its help and
// success. Call it once root has its output.
func addCompletionCommand(root *cobra.Command) {
	root.InitDefaultCompletionCmd()
	if cmd, _, err := root.Find([]string{"completion"}); err == nil {
		cmd.Args = cobra.ArbitraryArgs
		cmd.RunE = func(*cobra.Command, []string) error { return usagef("name a shell: bash, zsh, fish or powershell") }
	}
}
