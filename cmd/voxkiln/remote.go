package main

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"net"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/voxkiln/voxkiln/client"
)

// remote makes cmd a command of a running service.
func remote(cmd *cobra.Command, run func(ctx context.Context, c *client.Client, args []string) error) *cobra.Command {
	address := cmd.Flags().String("server", defaultAddress, "the service's `HOST:PORT`, or https://HOST:PORT for TLS")
	authority := cmd.Flags().String("tls-ca", "", "use TLS, and trust the certificates in this PEM `FILE`")
	token := cmd.Flags().String("token", "", "a bearer `TOKEN` to send with each call")
	fromEnvironment(cmd.Flags(), "server", "token", "tls-ca")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		c, err := dial(*address, *token, *authority)
		if err != nil {
			return usagef("%w", err)
		}
		defer c.Close()
		collectSeldom()
		return run(cmd.Context(), c, args)
	}
	return cmd
}

func dial(address, token, authority string) (*client.Client, error) {
	options := []client.Option{client.WithToken(token)}
	address, secure := strings.CutPrefix(strings.TrimPrefix(strings.TrimSuffix(address, "/"), "http://"), "https://")
	if _, _, err := net.SplitHostPort(address); secure && err != nil {
		address += ":443"
	}
	if authority != "" {
		text, err := os.ReadFile(authority)
		if err != nil {
			return nil, fmt.Errorf("--tls-ca: %w", err)
		}
		trusted := x509.NewCertPool()
		if !trusted.AppendCertsFromPEM(text) {
			return nil, fmt.Errorf("--tls-ca: %s holds no PEM certificate", authority)
		}
		options = append(options, client.WithTLS(&tls.Config{RootCAs: trusted}))
	} else if secure {
		options = append(options, client.WithTLS(nil))
	}
	return client.Dial(address, options...)
}

// withRemedy completes an error that the client cannot, since it knows no commands.
func withRemedy(err error) error {
	if errors.Is(err, client.ErrUnreachable) {
		return fmt.Errorf("%w; start it with 'voxkiln serve', or check --server, which starts with https:// for TLS", err)
	}
	return err
}
