version: 1
expires: 2999-01-01
signers: ["-----BEGIN PUBLIC KEY-----MCowBQYDK2VwAyEA1VbpjeZrHyXaYS9Frs9ZiiJ5jKStmGRsUKvqr7DNVTs=-----END PUBLIC KEY-----"]
witnesses: ["-----BEGIN PUBLIC KEY-----MCowBQYDK2VwAyEAKZRpQOLtRVMv536lvg8zyKuqBmmcBXGjM7Ew8lbI+Ww=-----END PUBLIC KEY-----"]
