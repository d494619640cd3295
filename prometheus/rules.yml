# Alerting rules for browserwatch, for Prometheus 2.42 or later. rules.test.yml tests them.
#
# Alertmanager repeats a notification when an alert's labels change, or when it ends and starts again. So:
# - `instance` and `pod` are dropped, as a restart may change them. Other target labels stay.
# - A missed scrape ends every series. Each state is therefore recorded, and carried on while the job is unreachable.
# - No `for` lies between 1m and 10m. Prometheus starts such a wait afresh when it restarts.
#
# It is one group because each rule needs the results of those above it. A scrape can land between two rules, which is
# why `unreachable` comes after the others and lingers, and why a state that reads scraped series also asks `up` itself.
groups:
  - name: browserwatch
    rules:
      # What was scraped

      - record: instance:browserwatch_scraped:timestamp_seconds
        expr: max by (job, instance) (timestamp(browserwatch_build_info))

      - record: monitor:browserwatch_failed_checks:max
        expr: max without (instance, pod, status) (browserwatch_checks_total{status="failed"})

      - record: monitor:browserwatch_check_success:max
        expr: max without (instance, pod) (browserwatch_check_success)

      - record: monitor:browserwatch_check_interval_seconds:max
        expr: max without (instance, pod) (browserwatch_check_interval_seconds)

      - record: monitor:browserwatch_last_success_timestamp_seconds:max
        expr: max without (instance, pod) (browserwatch_last_success_timestamp_seconds)

      # An instance has lately failed a scrape, or left service discovery.
      - record: job:browserwatch_unreachable:count
        expr: |
          count by (job) (
            min_over_time(up{job=~".*browserwatch.*"}[2m]) == 0
            or on (job, instance)
            (last_over_time(browserwatch_build_info[15m]) unless on (job, instance) browserwatch_build_info)
          )

      # States

      # Failures in a row are all failures less these.
      # The last line is for a monitor that was already failing when Prometheus first saw it.
      - record: monitor:browserwatch_failed_checks:at_last_success
        expr: |
          (monitor:browserwatch_failed_checks:max and monitor:browserwatch_check_success:max == 1)
          or monitor:browserwatch_last_success_timestamp_seconds:max == 0
          or (monitor:browserwatch_failed_checks:at_last_success and on (job) job:browserwatch_unreachable:count)
          or (monitor:browserwatch_failed_checks:at_last_success and monitor:browserwatch_failed_checks:max)
          or monitor:browserwatch_failed_checks:max - 1

      # Five minutes without a success keep a blip from alerting for a monitor that is checked every few seconds.
      - record: monitor:browserwatch_failing:bool
        expr: |
          (monitor:browserwatch_failed_checks:max - monitor:browserwatch_failed_checks:at_last_success >= bool 3)
            * (time() - monitor:browserwatch_last_success_timestamp_seconds:max > bool 5 * 60)
          or (monitor:browserwatch_failing:bool and on (job) job:browserwatch_unreachable:count)

      # Overdue by three intervals or, with no success to count from, never checked at all.
      - record: monitor:browserwatch_overdue:bool
        expr: |
          time() - (monitor:browserwatch_last_success_timestamp_seconds:max > 0)
            > bool 3 * monitor:browserwatch_check_interval_seconds:max
          or (
            monitor:browserwatch_failed_checks:max == bool 0
            and monitor:browserwatch_last_success_timestamp_seconds:max == 0
          )
          or (monitor:browserwatch_overdue:bool and on (job) job:browserwatch_unreachable:count)

      # A failing monitor exports no conditions, so they are carried through that too.
      - record: condition:browserwatch_condition_met:max
        expr: |
          max without (instance, pod) (browserwatch_condition_met)
          or (condition:browserwatch_condition_met:max and on (job) (job:browserwatch_unreachable:count or up == 0))
          or (
            condition:browserwatch_condition_met:max
            and ignoring (value_name, condition) max without (instance, pod) (browserwatch_check_success) == 0
          )

      # From an error until the queue shrinks. Pending alerts alone prove nothing: they may be waiting for a digest.
      - record: receiver:browserwatch_blocked:pending
        expr: |
          (
            max without (instance, pod) (browserwatch_alerts_pending) > 0
            and (
              max without (instance, pod) (increase(browserwatch_alert_errors_total[5m])) > 0
              or receiver:browserwatch_blocked:pending
            )
            unless max without (instance, pod) (resets(browserwatch_alerts_pending[5m])) > 0
          )
          or (
            receiver:browserwatch_blocked:pending and on (job) (job:browserwatch_unreachable:count or up == 0)
            unless max without (instance, pod) (browserwatch_alerts_pending)
          )

      # News from the pages

      # A change fires for 15 minutes from when Prometheus first sees it, however late that is: it is newer than the
      # last scrape as of 15 minutes ago. For an instance that Prometheus didn't know then, the clock decides.
      - alert: BrowserwatchValueChanged
        expr: |
          max without (instance, pod) (
            last_over_time(browserwatch_last_change_timestamp_seconds[15m])
              > on (job, instance) group_left ()
              last_over_time(instance:browserwatch_scraped:timestamp_seconds[7d] offset 15m)
            or last_over_time(browserwatch_last_change_timestamp_seconds[15m]) > time() - 15 * 60
          )
        labels:
          severity: info
          # This makes each change an alert of its own, so that a second one isn't taken for the first.
          changed_at: '{{ $value | printf "%.0f" | humanizeTimestamp }}'
        annotations:
          summary: >-
            {{ $labels.value_name }} changed
            {{- $series := printf `browserwatch_value{job=%q,monitor=%q,value_name=%q,key=""}`
              $labels.job $labels.monitor $labels.value_name | query }}
            {{- if eq (len $series) 1 }} to {{ $series | first | value }}{{ end }}
          description: "`browserwatch diff NAME` shows the change."
          title: &title >-
            {{ with printf "last_over_time(browserwatch_monitor_info{job=%q,monitor=%q}[5m])"
              $labels.job $labels.monitor | query }}{{ . | first | label "title" }}{{ else }}{{ $labels.monitor }}{{ end }}
          url: &url >-
            {{ with printf "last_over_time(browserwatch_monitor_info{job=%q,monitor=%q}[5m])"
              $labels.job $labels.monitor | query }}{{ . | first | label "url" }}{{ end }}

      - alert: BrowserwatchConditionMet
        expr: condition:browserwatch_condition_met:max == 1
        labels:
          severity: info
        annotations:
          summary: '{{ $labels.value_name }} meets "{{ $labels.condition }}"'
          description: "`browserwatch history NAME` shows the readings."
          title: *title
          url: *url

      # Trouble

      # The reason is no label, so that an outage whose symptom varies stays one alert.
      - alert: BrowserwatchMonitorFailing
        expr: monitor:browserwatch_failing:bool == 1
        labels:
          severity: warning
        annotations:
          summary: >-
            checks keep failing
            {{- with printf "browserwatch_check_failure{job=%q,monitor=%q}" $labels.job $labels.monitor | query }}
            ({{ . | first | label "reason" }}){{ end }}
          description: >-
            Changes go unseen meanwhile. `browserwatch check NAME --dry-run` prints the error,
            and `browserwatch screenshot NAME` shows the page as the monitor sees it.
          title: *title
          url: *url

      # The wait lets a monitor catch up after a restart or a pause.
      - alert: BrowserwatchMonitorStale
        expr: monitor:browserwatch_overdue:bool == 1 unless monitor:browserwatch_failing:bool == 1
        for: 15m
        labels:
          severity: warning
        annotations:
          summary: no recent reading
          description: >-
            Checks are not running on time, or can't be stored, so changes go unseen. Look at /healthz and the log.
          title: *title
          url: *url

      # On average checks start a minute late, or a whole interval late where the usual one is shorter.
      - alert: BrowserwatchFallingBehind
        expr: |
          max without (instance, pod) (
            rate(browserwatch_schedule_lag_seconds_sum[10m]) / rate(browserwatch_schedule_lag_seconds_count[10m])
            > clamp_max(quantile without (monitor) (0.5, last_over_time(browserwatch_check_interval_seconds[10m])), 60)
          )
        for: 15m
        labels:
          severity: warning
        annotations:
          summary: checks start {{ $value | humanizeDuration }} late
          description: >-
            More checks fall due than can be run. Lengthen `every`, add CPU and memory,
            or raise `browser.concurrency` or `browser.per_host`.

      - alert: BrowserwatchAlertsStuck
        expr: receiver:browserwatch_blocked:pending
        for: 15m
        labels:
          severity: warning
        annotations:
          summary: alerts for {{ $labels.receiver }} can't be sent ({{ $value }} waiting)
          description: They are kept and retried. `browserwatch notify-test RECEIVER` prints the server's answer.

      # Five minutes leave time to correct a slip.
      - alert: BrowserwatchConfigInvalid
        expr: min without (instance, pod) (max_over_time(browserwatch_config_last_reload_successful[5m])) == 0
        labels:
          severity: warning
        annotations:
          summary: an edit of monitors.yaml was refused
          description: >-
            The monitors run as they were, but the next start will fail. `browserwatch validate` names the line.

      # The value is the number of the job's instances that still answer.
      - alert: BrowserwatchDown
        expr: |
          (
            max_over_time(up{job=~".*browserwatch.*"}[3m]) == 0
            and up{job=~".*browserwatch.*"}
            and up{job=~".*browserwatch.*"} offset 3m
          ) + on (job) group_left () sum by (job) (up{job=~".*browserwatch.*"})
          or label_replace(0 * absent_over_time(up{job=~".*browserwatch.*"}[3m]), "job", "browserwatch", "", "")
        for: 1m
        labels:
          severity: "{{ if $value }}warning{{ else }}critical{{ end }}"
        annotations:
          summary: "{{ with $labels.instance }}{{ . }} can't be scraped{{ else }}there is no target to scrape{{ end }}"
          description: >-
            Pages may be going unwatched. Look at the container's log, and at the error on Prometheus's Targets page.
