version: "2"
linters:
  default: standard
  enable: [bodyclose, copyloopvar, durationcheck, gocritic, misspell, nilerr, revive, unconvert, unparam, usestdlibvars]
  exclusions:
    # Closing a file that was only read, and printing to standard error.
    presets: [std-error-handling]
formatters:
  enable: [gofmt]
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
