package main

import (
	"crypto/tls"
	"net/url"
	"strings"

	"github.com/spf13/pflag"

	"github.com/voxkiln/voxkiln/internal/server"
)

// addFrontFlags adds a front end's own flags, and returns the function that loads what they name.
func addFrontFlags(flags *pflag.FlagSet) func() (server.Config, error) {
	c := server.Config{Uploads: server.DefaultUploads, OpenJobs: server.DefaultQueue, Window: server.DefaultWindow, Patience: server.DefaultPatience}
	loadProfiles := addProfilesFlag(flags)
	tokens := flags.String("tokens", "", "require the bearer tokens in `FILE`: a line of ROLE TOKEN for each, with a role of read, write or admin")
	certificate := flags.String("tls-cert", "", "serve TLS, with the certificates in this PEM `FILE`")
	key := flags.String("tls-key", "", "the PEM `FILE` of the certificate's key")
	flags.BoolVar(&c.PublicRead, "public-read", false, "let anyone read a manifest or an artifact, with no token")
	flags.BoolVar(&c.AnyHost, "allow-unauthenticated", false, "listen beyond loopback without --tokens, where anyone who connects is an admin")
	flags.StringSliceVar(&c.Origins, "cors-origin", nil, "a `LIST` of the sites whose pages may call, such as https://game.example, or *")
	flags.Var((*countValue)(&c.Uploads), "max-uploads", "receive at most `N` uploads at once")
	flags.Var((*countValue)(&c.OpenJobs), "max-queue", "refuse uploads while `N` of their jobs are open, and likewise imports")
	flags.Var((*countValue)(&c.Window), "batch-window", "queue at most `N` jobs of a re-export at a time")
	flags.Var((*timeValue)(&c.Patience), "client-timeout", "cut off a client that takes over this `TIME` for 32 KiB")
	fromEnvironment(flags, "tokens", "tls-cert", "tls-key", "public-read", "allow-unauthenticated", "cors-origin",
		"max-uploads", "max-queue", "batch-window", "client-timeout")

	return func() (_ server.Config, err error) {
		if c.Profiles, err = loadProfiles(); err != nil {
			return c, err
		}
		if flags.Changed("tokens") {
			if c.Tokens, err = parseFile("tokens", *tokens, server.ParseTokens); err != nil {
				return c, err
			}
		}
		for i, origin := range c.Origins {
			c.Origins[i] = strings.ToLower(strings.TrimSuffix(strings.TrimSpace(origin), "/"))
			if site, err := url.Parse(c.Origins[i]); origin != "*" && (err != nil || site.Host == "" || site.Scheme+"://"+site.Host != c.Origins[i]) {
				return c, usagef("--cors-origin is %q: give SCHEME://HOST[:PORT], with no path", origin)
			}
		}
		if (*certificate == "") != (*key == "") {
			return c, usagef("TLS needs both --tls-cert and --tls-key")
		} else if *key != "" {
			pair, err := tls.LoadX509KeyPair(*certificate, *key)
			if err != nil {
				return c, usagef("--tls-cert and --tls-key: %w", err)
			}
			c.TLS = &tls.Config{Certificates: []tls.Certificate{pair}}
		}
		return c, nil
	}
}
