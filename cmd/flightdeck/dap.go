package main

import "github.com/spf13/cobra"

func dapCommand() *cobra.Command { return &cobra.Command{Use: "dap"} }
