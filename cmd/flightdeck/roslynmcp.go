package main

import "github.com/spf13/cobra"

func roslynMCPCommand() *cobra.Command { return &cobra.Command{Use: "roslyn-mcp"} }
