package main

import "github.com/spf13/cobra"

func profilesCommand() *cobra.Command { return &cobra.Command{Use: "profiles"} }
