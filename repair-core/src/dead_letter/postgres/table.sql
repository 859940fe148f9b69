-- Runs on each new connection.

DO $$ BEGIN
    -- Looking first lets a role that may not create tables use one that was made for it.
    IF to_regclass('dlq_events') IS NULL THEN
        SET LOCAL lock_timeout = '10s';
        -- IF NOT EXISTS alone fails when several workers start at once.
        PERFORM pg_advisory_xact_lock(hashtext('dlq_events'));
        CREATE TABLE IF NOT EXISTS dlq_events (
            id           bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
            event_id     text NOT NULL UNIQUE,
            stored_at    timestamptz NOT NULL DEFAULT now(),
            schema_name  text NOT NULL,
            status       text NOT NULL,
            document_id  text,
            last_error   text NOT NULL,
            -- Not jsonb, which refuses \u0000.
            letter       json NOT NULL,
            leased_by    bigint,
            leased_until timestamptz,
            settled_at   timestamptz
        );
        CREATE INDEX IF NOT EXISTS dlq_events_unsettled ON dlq_events (id) WHERE settled_at IS NULL;
    END IF;
END $$;
