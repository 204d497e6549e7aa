version: "2"

run:
  build-tags: [full, cases]

linters:
  default: standard
  enable: [bodyclose, copyloopvar, depguard, errorlint, gocritic, intrange, lll, nolintlint, revive, unconvert, unparam]
  exclusions:
    presets: [std-error-handling]
  settings:
    lll: {line-length: 120, tab-width: 4}
    depguard:
      # Imports point down the layers of docs/architecture.md. Each rule covers all
      # the layers below one, and forbids that one. Tests and their helpers are free.
      rules:
        below-cli:
          files: ["**/internal/{sweep,worker,notify,state,report,source,format,store,queue,cache,duckdb,telemetry,check,protocol,tally,rules,policy,contract,compat,outcome,reader,verdict,profile,digest,column,finding,shape,partition,badrequest,wire,words,textfile}/**", "!$test", "!**/*test/*.go"]
          deny:
            - {pkg: lakesweep/internal/cli, desc: a higher layer}
        below-sweep:
          files: ["**/internal/{state,report,source,format,store,queue,cache,duckdb,telemetry,check,protocol,tally,rules,policy,contract,compat,outcome,reader,verdict,profile,digest,column,finding,shape,partition,badrequest,wire,words,textfile}/**", "!$test", "!**/*test/*.go"]
          deny:
            - {pkg: lakesweep/internal/sweep, desc: a higher layer}
            - {pkg: lakesweep/internal/worker, desc: a higher layer}
        below-state:
          files: ["**/internal/{source,format,store,queue,cache,duckdb,telemetry,check,protocol,tally,rules,policy,contract,compat,outcome,reader,verdict,profile,digest,column,finding,shape,partition,badrequest,wire,words,textfile}/**", "!$test", "!**/*test/*.go"]
          deny:
            - {pkg: lakesweep/internal/state, desc: a higher layer}
            - {pkg: lakesweep/internal/report, desc: a higher layer}
        below-source:
          files: ["**/internal/{format,store,queue,cache,duckdb,telemetry,check,protocol,tally,rules,policy,contract,compat,outcome,reader,verdict,profile,digest,column,finding,shape,partition,badrequest,wire,words,textfile}/**", "!$test", "!**/*test/*.go"]
          deny:
            - {pkg: lakesweep/internal/source, desc: a higher layer}
        below-format:
          files: ["**/internal/{store,queue,cache,duckdb,telemetry,check,protocol,tally,rules,policy,contract,compat,outcome,reader,verdict,profile,digest,column,finding,shape,partition,badrequest,wire,words,textfile}/**", "!$test", "!**/*test/*.go"]
          deny:
            - {pkg: lakesweep/internal/format, desc: a higher layer}
        below-store:
          files: ["**/internal/{check,protocol,tally,rules,policy,contract,compat,outcome,reader,verdict,profile,digest,column,finding,shape,partition,badrequest,wire,words,textfile}/**", "!$test", "!**/*test/*.go"]
          deny:
            - {pkg: lakesweep/internal/store, desc: a higher layer}
            - {pkg: lakesweep/internal/queue, desc: a higher layer}
            - {pkg: lakesweep/internal/cache, desc: a higher layer}
            - {pkg: lakesweep/internal/duckdb, desc: a higher layer}
            - {pkg: lakesweep/internal/telemetry, desc: a higher layer}
        below-check:
          files: ["**/internal/{protocol,tally,rules,policy,contract,compat,outcome,reader,verdict,profile,digest,column,finding,shape,partition,badrequest,wire,words,textfile}/**", "!$test", "!**/*test/*.go"]
          deny:
            - {pkg: lakesweep/internal/check, desc: a higher layer}
        below-protocol:
          files: ["**/internal/{rules,policy,contract,compat,outcome,reader,verdict,profile,digest,column,finding,shape,partition,badrequest,wire,words,textfile}/**", "!$test", "!**/*test/*.go"]
          deny:
            - {pkg: lakesweep/internal/protocol, desc: a higher layer}
            - {pkg: lakesweep/internal/tally, desc: a higher layer}
        below-rules:
          files: ["**/internal/{policy,contract,compat,outcome,reader,verdict,profile,digest,column,finding,shape,partition,badrequest,wire,words,textfile}/**", "!$test", "!**/*test/*.go"]
          deny:
            - {pkg: lakesweep/internal/rules, desc: a higher layer}
        below-policy:
          files: ["**/internal/{verdict,profile,digest,column,finding,shape,partition,badrequest,wire,words,textfile}/**", "!$test", "!**/*test/*.go"]
          deny:
            - {pkg: lakesweep/internal/policy, desc: a higher layer}
            - {pkg: lakesweep/internal/contract, desc: a higher layer}
            - {pkg: lakesweep/internal/compat, desc: a higher layer}
            - {pkg: lakesweep/internal/outcome, desc: a higher layer}
            - {pkg: lakesweep/internal/reader, desc: a higher layer}
        below-verdict:
          files: ["**/internal/{finding,shape,partition,badrequest,wire,words,textfile}/**", "!$test", "!**/*test/*.go"]
          deny:
            - {pkg: lakesweep/internal/verdict, desc: a higher layer}
            - {pkg: lakesweep/internal/profile, desc: a higher layer}
            - {pkg: lakesweep/internal/digest, desc: a higher layer}
            - {pkg: lakesweep/internal/column, desc: a higher layer}
        below-finding:
          files: ["**/internal/{shape,partition,badrequest,wire,words,textfile}/**", "!$test", "!**/*test/*.go"]
          deny:
            - {pkg: lakesweep/internal/finding, desc: a higher layer}
        below-shape:
          files: ["**/internal/{badrequest,wire,words,textfile}/**", "!$test", "!**/*test/*.go"]
          deny:
            - {pkg: lakesweep/internal/shape, desc: a higher layer}
            - {pkg: lakesweep/internal/partition, desc: a higher layer}
        pure:
          files: ["**/internal/{check,protocol,tally,rules,policy,contract,compat,outcome,reader,verdict,profile,digest,column,finding,shape,partition,badrequest,wire,words,textfile,sweep/judge}/**", "!$test", "!**/*test/*.go"]
          deny:
            - {pkg: os, desc: no I/O and no SDKs here}
            - {pkg: net/http, desc: no I/O and no SDKs here}
            - {pkg: net$, desc: no I/O and no SDKs here}
            - {pkg: syscall, desc: no I/O and no SDKs here}
            - {pkg: gocloud.dev, desc: no I/O and no SDKs here}
            - {pkg: cloud.google.com, desc: no I/O and no SDKs here}
            - {pkg: github.com/aws, desc: no I/O and no SDKs here}
            - {pkg: github.com/Azure, desc: no I/O and no SDKs here}
            - {pkg: github.com/nats-io, desc: no I/O and no SDKs here}
            - {pkg: github.com/redis, desc: no I/O and no SDKs here}
            - {pkg: github.com/apache/arrow-go, desc: no I/O and no SDKs here}
            - {pkg: go.opentelemetry.io, desc: no I/O and no SDKs here}
        judge-uses-no-service:
          files: ["**/internal/sweep/judge/**", "!$test"]
          deny:
            - {pkg: lakesweep/internal/queue, desc: judging needs only the evidence}
            - {pkg: lakesweep/internal/cache, desc: judging needs only the evidence}
            - {pkg: lakesweep/internal/store, desc: judging needs only the evidence}
            - {pkg: lakesweep/internal/sweep/collect, desc: judging needs only the evidence}
            - {pkg: lakesweep/internal/sweep/dispatch, desc: judging needs only the evidence}
            - {pkg: lakesweep/internal/sweep/commit, desc: judging needs only the evidence}
        checks-are-rows:
          files: ["**/internal/**", "!**/internal/check/*.go", "!$test"]
          deny:
            - {pkg: lakesweep/internal/check/, desc: reach a check through the table in check}
        sources-are-alike:
          files: ["**/internal/{sweep,worker,state,report}/**", "!$test", "!**/*test/*.go"]
          deny:
            - {pkg: lakesweep/internal/source/, desc: only cli knows one source from another}

formatters:
  enable: [gofmt]
