<?xml version="1.0" encoding="UTF-8"?>
<testsuites name="helmright apply" tests="4" failures="1" errors="0" skipped="1" time="53.300">
  <testsuite name="helmright apply" tests="4" failures="1" errors="0" skipped="1" time="53.300">
    <testcase name="data/db" classname="helmright.apply.production" time="41.200">
      <system-out>upgrade, succeeded. 1 object changed&#xA;data, db, StatefulSet (apps) has changed:&#xA;-   replicas: 1&#xA;+   replicas: 2</system-out>
      <system-err>The claim data-db-0 is kept.</system-err>
    </testcase>
    <testcase name="web/api" classname="helmright.apply.production" time="12.100">
      <failure message="failed: hook Job api-migrate failed: it has reached its backoff limit">hook Job api-migrate failed: it has reached its backoff limit&#xA;Job web/api-migrate: BackoffLimitExceeded&#xA;  Containers:&#xA;    migrate: exited with code 1&#xA;  Logs:&#xA;    connecting&#xA;    login with *** refused</failure>
      <system-out>recover, failed. revision 12 was abandoned</system-out>
    </testcase>
    <testcase name="web/worker" classname="helmright.apply.production" time="0.000">
      <skipped message="blocked: needs web/api"></skipped>
      <system-out>install, blocked. needs web/api</system-out>
    </testcase>
    <testcase name="web/cache" classname="helmright.apply.production" time="0.000">
      <system-out>none, unchanged.</system-out>
    </testcase>
  </testsuite>
</testsuites>
