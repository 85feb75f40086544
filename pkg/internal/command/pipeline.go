package command

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/helmright/helmright/pkg/internal/deploy"
	"github.com/helmright/helmright/pkg/internal/helmfile"
	"github.com/helmright/helmright/pkg/report"
)

// runAndReport has work fill in the report. It prints that last, whatever happened, and chooses the exit code.
func (p *pipelineFlags) runAndReport(ctx context.Context, s *session, work func(context.Context, *report.Report) error) error {
	if err := p.resolve(s.cmd.Flags()); err != nil {
		return err
	}
	if p.deadline > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeoutCause(ctx, p.deadline, fmt.Errorf("stopped by --deadline after %s", p.deadline))
		defer cancel()
	}
	document := report.Report{Command: s.command.name, Releases: []report.Release{}}
	err := work(ctx, &document)
	if s.command.mode.cluster == writes && len(document.Releases) > 0 {
		document.Run = s.deployer().Run().ID
	}
	if rest := deploy.Unreported(err); rest != nil {
		document.Error = strings.TrimSpace(rest.Error())
	}
	code := exitCode(err)
	if code == 0 && p.detailedExitCode && slices.ContainsFunc(document.Releases, isChange) {
		code = exitChanges
	}
	if err := p.report.write(s.console, document); err != nil {
		return err
	}
	return &exitError{code: code, err: deploy.ErrReported}
}

func isChange(row report.Release) bool {
	return row.Result == report.Succeeded || row.Result == report.Planned
}

// deployOptions joins the flags and the command's mode.
func (p *pipelineFlags) deployOptions(s *session) (options deploy.Options, err error) {
	options = p.options
	options.Settings.Mode = s.command.mode.plans
	options.Settings.TakeOwnership = p.releases.overrides.TakeOwnership
	options.Settings.AllowFailedReleases = s.global.allowFailed
	options.Execute = s.command.mode.cluster == writes && !p.dryRun
	options.Diffs = s.command.mode.diffs
	options.Override = p.releases.overrides.Apply
	options.SuppressDiff = p.releases.overrides.SuppressDiff
	options.SkipDiffOnInstall = p.releases.overrides.SkipDiffOnInstall
	options.Printer, err = p.diff.printer(s.masker)
	return options, err
}

// deploy has work run with the options, and adds its rows to the report.
func (p *pipelineFlags) deploy(s *session, document *report.Report, work func(deploy.Options) ([]report.Release, error)) error {
	options, err := p.deployOptions(s)
	if err != nil {
		return err
	}
	rows, err := work(options)
	document.Releases = append(document.Releases, rows...)
	return err
}

// runFiles is the whole of a command that plans from the release files.
func (p *pipelineFlags) runFiles(ctx context.Context, s *session) error {
	return p.runAndReport(ctx, s, func(ctx context.Context, document *report.Report) error {
		return p.deployFiles(ctx, s, s.command.fileMode(), document)
	})
}

func (p *pipelineFlags) deployFiles(ctx context.Context, s *session, mode helmfile.Mode, document *report.Report) error {
	loaded, err := s.loadStages(ctx, p.releases, mode)
	if err != nil {
		return err
	}
	stages := loaded.states()
	document.Environment = stages.String()
	noMatches := map[string]error{}
	for _, files := range loaded.all() {
		// With no release left in the files, there may still be some to prune.
		noMatch := s.checkMatch(files, files.Selected)
		if noMatch != nil && (p.options.Settings.Owner == "" || files.Narrowed) {
			return noMatch
		}
		noMatches[files.Environment] = noMatch
	}
	options, err := p.deployOptions(s)
	if err != nil {
		return err
	}
	options.NoMatch = noMatches
	return s.withAllPrepared(ctx, p.releases, stages, func() error {
		rows, err := s.deployer().Deploy(ctx, stages, options)
		document.Releases = append(document.Releases, rows...)
		return err
	})
}
