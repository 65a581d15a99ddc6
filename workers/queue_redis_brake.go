package workers

import (
	"context"
	"errors"
	"strings"
	"time"

	"github.com/redis/go-redis/v9"
)

const brakeTime = 250 * time.Millisecond

// A brake pauses after a poll that failed. asynq sleeps only after an empty one, so it would
// otherwise spin for as long as Redis refuses, as it does when it is full or cannot save.
type brake struct{}

func (brake) ProcessHook(next redis.ProcessHook) redis.ProcessHook {
	return func(ctx context.Context, cmd redis.Cmder) error {
		err := next(ctx, cmd)
		// A poll is a script with a context that never ends. NOSCRIPT only asks for the script's text.
		poll := ctx.Done() == nil && strings.HasPrefix(cmd.Name(), "eval")
		if poll && err != nil && !errors.Is(err, redis.Nil) && !redis.HasErrorPrefix(err, "NOSCRIPT") {
			time.Sleep(brakeTime)
		}
		return err
	}
}

func (brake) DialHook(next redis.DialHook) redis.DialHook { return next }

func (brake) ProcessPipelineHook(next redis.ProcessPipelineHook) redis.ProcessPipelineHook {
	return next
}
