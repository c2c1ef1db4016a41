import * as z from 'zod';

export const TrackRecords = z.array(z.never());
