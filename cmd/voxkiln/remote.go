package main

import (
	"context"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/voxkiln/voxkiln/client"
)

// remote makes cmd a command of a running service.
func remote(cmd *cobra.Command, run func(ctx context.Context, c *client.Client, args []string) error) *cobra.Command {
	address := cmd.Flags().String("server", defaultAddress, "the service's `HOST:PORT`")
	token := cmd.Flags().String("token", "", "a bearer `TOKEN` to send with each call")
	fromEnvironment(cmd.Flags(), "server", "token")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		c, err := client.Dial(*address, client.WithToken(*token))
		if err != nil {
			return usagef("%w", err)
		}
		defer c.Close()
		return run(cmd.Context(), c, args)
	}
	return cmd
}

// withRemedy completes an error that the client cannot, since it knows no commands.
func withRemedy(err error) error {
	if errors.Is(err, client.ErrUnreachable) {
		return fmt.Errorf("%w; start it with 'voxkiln serve', or check --server", err)
	}
	return err
}
