// npm run soak -- [SECONDS]              faults among ordinary events, on Linux
// npm run soak -- replicas [COUNT]       load on three replicas, after `source .ci/tools`
await import(process.argv[2] === 'replicas' ? './serve-soak-replicas.ts' : './serve-soak-faults.ts');
