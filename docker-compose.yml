services:
  wormtrace:
    build: .
    ports:
      - "127.0.0.1:8080:8080"
    environment:
      # With none of these tokens set, one is generated. To see it:
      #   docker compose cp wormtrace:/var/lib/wormtrace/data/token . && cat token
      - WORMTRACE_TOKEN
      - WORMTRACE_READ_TOKEN
      - WORMTRACE_INGEST_TOKEN
      - WORMTRACE_CORS_ORIGINS
    volumes:
      - data:/var/lib/wormtrace
    read_only: true
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]
    restart: unless-stopped

volumes:
  data:
