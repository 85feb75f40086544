# Copy this to .gitlab-ci.yml in the repository that holds your helmfile. docs/guides/running-in-ci.md explains it.

variables:
  KUBECONFIG: /tmp/kubeconfig

default:
  image:
    name: registry.example.com/helmright:latest
    entrypoint: [""]
  before_script:
    # Each of the two environments has a masked variable of this name.
    - (umask 077 && printenv KUBECONFIG_BASE64 | base64 -d >"$KUBECONFIG")

plan:
  stage: test
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
    - if: $CI_COMMIT_BRANCH == $CI_DEFAULT_BRANCH
  environment: {name: review, action: verify}
  script:
    - helmright diff --color --wait --out reviewed.plan --encrypt-to "$PLAN_RECIPIENT" --report-file report.md --report-file report.xml
  artifacts:
    when: always
    expire_in: 7 days
    expose_as: helmright plan
    paths: [report.md, reviewed.plan]
    reports: {junit: report.xml}

apply:
  stage: deploy
  rules:
    # Starting the job approves the plan.
    - if: $CI_COMMIT_BRANCH == $CI_DEFAULT_BRANCH
      when: manual
  environment: {name: production}
  resource_group: production
  timeout: 35m
  script:
    - helmright apply --color --plan reviewed.plan --preflight --deadline 30m --report-file report.json --report-file report.xml
  artifacts:
    when: always
    paths: [report.json]
    reports: {junit: report.xml}
