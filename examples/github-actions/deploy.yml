# Copy this to .github/workflows/ in the repository that holds your helmfile. docs/guides/running-in-ci.md explains it.
name: Deploy

on:
  pull_request:
  push:
    branches: [main]

permissions:
  contents: read

concurrency:
  group: deploy-${{ github.ref }}

env:
  ARCHIVE: ${{ vars.HELMRIGHT_ARCHIVE_URL }}
  KUBECONFIG: ${{ github.workspace }}/../kubeconfig

jobs:
  plan:
    runs-on: ubuntu-latest
    timeout-minutes: 15
    environment: review
    steps:
      - uses: actions/checkout@v4

      - name: Install helmright and the kubeconfig
        env:
          KUBECONFIG_BASE64: ${{ secrets.KUBECONFIG_BASE64 }}
        run: |
          curl -fsSL "$ARCHIVE" | sudo tar -xz -C /usr/local/bin helmright
          umask 077 && printenv KUBECONFIG_BASE64 | base64 -d >"$KUBECONFIG"

      # With exec, the signal of a cancelled job reaches helmright and not just the shell.
      - name: Plan
        env:
          PLAN_RECIPIENT: ${{ vars.PLAN_RECIPIENT }}
        run: exec helmright diff --color --wait --out "$RUNNER_TEMP/reviewed.plan" --encrypt-to "$PLAN_RECIPIENT" --report-file "$RUNNER_TEMP/report.md"

      - name: Show the report in the summary
        if: always()
        run: '[ ! -f "$RUNNER_TEMP/report.md" ] || cat "$RUNNER_TEMP/report.md" >>"$GITHUB_STEP_SUMMARY"'

      - uses: actions/upload-artifact@v4
        if: github.event_name == 'push'
        with:
          name: plan
          path: ${{ runner.temp }}/reviewed.plan
          overwrite: true
          retention-days: 7

  apply:
    if: github.event_name == 'push'
    needs: plan
    runs-on: ubuntu-latest
    timeout-minutes: 35
    # This environment's required reviewers approve the plan.
    environment: production
    steps:
      # Only the release file's hooks and post-renderers need the checkout.
      - uses: actions/checkout@v4

      - uses: actions/download-artifact@v4
        with:
          name: plan
          path: ${{ runner.temp }}

      - name: Install helmright and the kubeconfig
        env:
          KUBECONFIG_BASE64: ${{ secrets.KUBECONFIG_BASE64 }}
        run: |
          curl -fsSL "$ARCHIVE" | sudo tar -xz -C /usr/local/bin helmright
          umask 077 && printenv KUBECONFIG_BASE64 | base64 -d >"$KUBECONFIG"

      - name: Apply
        env:
          HELMRIGHT_AGE_KEY: ${{ secrets.HELMRIGHT_AGE_KEY }}
        run: exec helmright apply --color --plan "$RUNNER_TEMP/reviewed.plan" --preflight --deadline 30m --report-file "$RUNNER_TEMP/report.md"

      - name: Show the report in the summary
        if: always()
        run: '[ ! -f "$RUNNER_TEMP/report.md" ] || cat "$RUNNER_TEMP/report.md" >>"$GITHUB_STEP_SUMMARY"'
