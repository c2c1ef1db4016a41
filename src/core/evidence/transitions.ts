import * as z from 'zod';

export const Transitions = z.array(z.never());
