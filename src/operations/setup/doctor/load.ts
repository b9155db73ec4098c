/** The doctor is large, and no other command should wait for it to load. */
export const loadDoctor = () => import('./doctor.ts');
