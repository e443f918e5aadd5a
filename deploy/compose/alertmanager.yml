# Alerts show at http://127.0.0.1:9093 and go no further. Give these receivers an integration to reach people.
route:
  receiver: warnings
  group_by: [release, kind]
  routes:
    - matchers: ['severity="page"']
      receiver: pages

receivers:
  - name: warnings
  - name: pages

# A page stands for the warning that came before it.
inhibit_rules:
  - source_matchers: ['severity="page"', 'kind="regression"']
    target_matchers: ['severity="warn"']
    equal: [kind, release, language]
